daybook_library(tls rpc OpenSSL::Crypto)
