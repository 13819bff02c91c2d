daybook_library(ingest_text base ZLIB::ZLIB)
