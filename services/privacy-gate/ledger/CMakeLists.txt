daybook_library(gate_ledger base store proto_ledger)
