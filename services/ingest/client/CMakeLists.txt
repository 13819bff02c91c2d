daybook_library(ingest_client base ${CMAKE_DL_LIBS})
