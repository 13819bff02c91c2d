daybook_library(ingest_prometheus config ingest_client proto_readings simdjson::simdjson)
# The library itself is loaded on first use.
target_include_directories(ingest_prometheus SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
