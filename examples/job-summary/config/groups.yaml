accounts: {}
