daybook_library(cli_logs flags ingest_logs)
