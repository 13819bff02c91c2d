daybook_verbs(cli_predict cli_advice cli_logs cli_page)
