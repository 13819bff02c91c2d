daybook_library(gate_rules config gate_ledger absl::inlined_vector)
