daybook_program(daybook-aggregate aggregate_update rpc tls rpc_aggregate rpc_ingest rpc_summary)
