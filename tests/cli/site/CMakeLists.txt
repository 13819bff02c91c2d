daybook_test(site_test site_output cli_page)
