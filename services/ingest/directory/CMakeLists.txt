daybook_library(ingest_directory config ingest_client proto_readings)
# The library itself is loaded on first use.
target_include_directories(ingest_directory SYSTEM PRIVATE ${ldap_INCLUDE_DIRS})
