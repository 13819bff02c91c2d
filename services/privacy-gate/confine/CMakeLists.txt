daybook_library(gate_confine base PkgConfig::seccomp)
