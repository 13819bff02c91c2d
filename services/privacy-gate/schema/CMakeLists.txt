daybook_library(gate_schema base json release)
