daybook_library(aggregate_workload base json)
