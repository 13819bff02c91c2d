daybook_library(store base SQLite::SQLite3)
