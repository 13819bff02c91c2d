gpu_models:
  a100: {display: NVIDIA A100}
capacity_timeline:
  - {effective: "2025-01-01", gpus: {a100: 8}}
