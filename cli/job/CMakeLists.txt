daybook_verbs(cli_job summary)
