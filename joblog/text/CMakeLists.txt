daybook_hot_library(joblog_text base LibArchive::LibArchive ZLIB::ZLIB)
