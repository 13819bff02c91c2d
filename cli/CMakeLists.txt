daybook_add_folders(.)
get_property(verbs GLOBAL PROPERTY DAYBOOK_VERBS)
daybook_program(daybook cli_verb ${verbs})
