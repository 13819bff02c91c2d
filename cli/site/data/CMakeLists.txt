daybook_library(site_data cli_page gate_verify release simdjson::simdjson)
