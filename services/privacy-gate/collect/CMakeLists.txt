daybook_library(gate_collect crypto release gate_render proto_gate)
