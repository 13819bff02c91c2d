daybook_program(daybook-ingest ingest_stream ingest_sources ingest_summaries rpc rpc_ingest
  rpc_summary tls)
