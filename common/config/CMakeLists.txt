daybook_library(config base yaml-cpp simdjson::simdjson)
