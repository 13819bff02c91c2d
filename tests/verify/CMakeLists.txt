daybook_test(verify_test gate_verify nlohmann_json::nlohmann_json)
