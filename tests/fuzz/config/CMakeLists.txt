daybook_fuzzer(fuzz_config config)
