daybook_library(cli_history crypto release gate_verify proto_adopt)
