daybook_library(crypto base OpenSSL::Crypto)
