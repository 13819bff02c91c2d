daybook_program(daybook-privacy-gate gate_collect gate_confine gate_summaries rpc rpc_aggregate
  rpc_gate rpc_summary)
