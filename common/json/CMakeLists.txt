daybook_library(json base nlohmann_json::nlohmann_json)
