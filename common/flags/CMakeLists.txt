daybook_library(flags base CLI11::CLI11)
# Parsing flags takes no time, and optimising CLI11 takes long.
target_compile_options(flags PRIVATE -O0)
