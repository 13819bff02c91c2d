daybook_hot_library(gate_rules config crypto gate_ledger absl::inlined_vector)
