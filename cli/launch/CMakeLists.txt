daybook_library(cli_launch cli_verb crypto rpc)
