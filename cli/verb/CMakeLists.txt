daybook_library(cli_verb base config flags json)
