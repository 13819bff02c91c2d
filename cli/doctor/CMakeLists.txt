daybook_verbs(cli_doctor cli_launch crypto json rpc_gate rpc_publish)
