daybook_verbs(cli_site site_pages site_output crypto)
