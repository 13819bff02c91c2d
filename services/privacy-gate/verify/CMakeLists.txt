daybook_library(gate_verify gate_schema config release simdjson::simdjson)
