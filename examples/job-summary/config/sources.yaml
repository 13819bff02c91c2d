cluster_name: example
timezone: UTC

sources:
  prometheus:
    url: http://127.0.0.1:9090  # `run` puts its own server's address here

job_summaries:
  enabled: true
  folder: ../summaries
  power:
    metric: idrac_power_supply_output_watts
    measured_at: supply_output
    supply_efficiency: 0.9
  # 50 W and 25 W for each node.
  overheads:
    compute_nodes: 100
    admin_storage_watts: 5000
    cooling_watts: 2500
  memory_bandwidth: {metric: mem_bw, unit: GB/s}
  flops: {metric: flops_any, unit: GFlop/s}
