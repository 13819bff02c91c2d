# The allowlist. A name added here becomes public for good, so have each change reviewed.
groups:
  accounts:
    kelp: {display_name: Kelp Lab, department: Biology, division: Sciences, type: lab}
  partitions: [general]
  qos: [normal]
