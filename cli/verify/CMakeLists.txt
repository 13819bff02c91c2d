daybook_verbs(cli_verify gate_verify)
