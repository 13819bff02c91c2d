daybook_library(gate_rules config gate_ledger)
