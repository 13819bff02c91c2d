daybook_program(daybook-publish publisher rpc rpc_publish)
