daybook_test(common_test base config crypto json store)
