daybook_library(publish_git base release PkgConfig::git2 OpenSSL::Crypto)
