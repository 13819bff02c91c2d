daybook_library(cli_page base)
