daybook_program(daybook-ingest ingest_stream rpc rpc_ingest tls)
