daybook_library(aggregate_store aggregate_days store crypto ZLIB::ZLIB)
