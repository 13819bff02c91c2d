daybook_program(daybook-privacy-gate gate_adopt gate_report gate_confine gate_explain rpc
  rpc_aggregate rpc_gate rpc_summary)
