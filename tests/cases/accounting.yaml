# Worked examples of docs/method.md. All names are made up. tests/e2e/test_cases.py explains the keys.

- name: thirty-hour-job-is-split-and-counted-once
  sacct: |
    101|ana|kelp|gpu|normal|COMPLETED|2025-06-02T11:00:00|2025-06-02T12:00:00|2025-06-03T18:00:00|108000|cpu=8,gres/gpu:a100=2,gres/gpu=2,node=1|1|8|0:0
  expect:
    2025-06-02: {gpu_hours.allocated: 24, cpu_hours_allocated: 96, jobs.total: 1, wait_seconds.p50: 3600, hourly_gpu_hours.11: 0, hourly_gpu_hours.12: 2}
    2025-06-03: {gpu_hours.allocated: 36, jobs.total: 0, active_users: 1, wait_seconds.samples: 0, hourly_gpu_hours.0: 2}
    2025-06: {gpu_hours.allocated: 60, jobs.total: 1}

- name: carried-over-job-fills-the-first-day-of-the-window
  since: 2025-06-01
  until: 2025-06-03
  sacct: |
    103|ana|kelp|gpu|normal|COMPLETED|2025-05-31T22:00:00|2025-05-31T22:00:00|2025-06-01T03:00:00|18000|cpu=4,gres/gpu=2,node=1|1|4|0:0
    103|ana|kelp|gpu|normal|COMPLETED|2025-05-31T22:00:00|2025-05-31T22:00:00|2025-06-01T03:00:00|18000|cpu=4,gres/gpu=2,node=1|1|4|0:0
  expect:
    2025-06-01: {gpu_hours.allocated: 6, jobs.total: 0, hourly_gpu_hours.2: 2}
    2025-06-02: {gpu_hours.allocated: 0, active_users: 0, jobs.success_rate: null}

- name: plain-total-wins-and-typed-entries-give-the-models
  sacct: |
    107|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=4,gres/gpu:a40=1,gres/gpu:h100=2,node=2|2|4|0:0
    108|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=4,gres/gpu:a40=2,gres/gpu=3,gres/gpumem=40G,gres/gpuutil=95,node=2|2|4|0:0
  expect:
    2025-06-02: {gpu_hours.allocated: 6, gpu_hours_by_model: {a40: 3, h100: 2, unspecified: 1}, jobs.by_size: {2-4: 2}}

- name: requeued-job-charges-both-runs-and-counts-once
  sacct: |
    101|ana|kelp|gpu|normal|PREEMPTED|2025-06-02T07:00:00|2025-06-02T08:00:00|2025-06-02T11:00:00|10800|cpu=8,gres/gpu=4,node=1|1|8|0:0
    101|ana|kelp|gpu|normal|COMPLETED|2025-06-02T11:00:00|2025-06-03T12:00:00|2025-06-03T13:00:00|3600|cpu=8,gres/gpu=4,node=1|1|8|0:0
  expect:
    2025-06-02: {gpu_hours.allocated: 12, jobs.by_state: {COMPLETED: 1}, jobs.success_rate: 1, wait_seconds.p50: 3600}
    2025-06-03: {gpu_hours.allocated: 4, jobs.total: 0, wait_seconds.samples: 0}

- name: reused-job-id-is-two-jobs
  sacct: |
    102|ana|kelp|gpu|normal|FAILED|2025-06-02T01:00:00|2025-06-02T01:00:00|2025-06-02T02:00:00|3600|cpu=1,gres/gpu=1,node=1|1|1|1:0
    102|bo|fern|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T10:00:00|7200|cpu=1,gres/gpu=1,node=1|1|1|0:0
  expect:
    2025-06-02: {gpu_hours.allocated: 3, jobs.total: 2, jobs.success_rate: 0.5}

- name: suspended-job-keeps-its-gpus-but-not-its-cpus
  sacct: |
    104|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T18:00:00|14400|cpu=8,gres/gpu=2,node=1|1|8|0:0
  expect:
    2025-06-02: {gpu_hours.allocated: 20, cpu_hours_allocated: 32}

- name: jobs-that-never-started-give-no-wait
  sacct: |
    105|bo|fern|gpu,short|normal|CANCELLED by 40217|2025-06-02T08:00:00|None|2025-06-02T09:00:00|0||1|8|0:0
    106|bo|fern|gpu|normal|CANCELLED by 40217|2025-06-02T08:00:00|2025-06-02T10:00:00|2025-06-02T10:00:00|0||1|8|0:0
    107|cy|fern|gpu|normal|PENDING|2025-06-02T08:00:00|Unknown|Unknown|0||1|8|0:0
    108|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:10:00|2025-06-02T09:10:00|3600|cpu=2,node=1|1|2|0:0
  expect:
    2025-06-02:
      jobs.by_state: {CANCELLED: 2, COMPLETED: 1}
      jobs.by_size: {not_started: 2, cpu_only: 1}
      jobs.success_rate: 0.3333
      wait_seconds: {p50: 600, p90: 600, p99: 600, samples: 1}
      active_users: 1
  absent: ["by 40217"]

- name: running-job-is-clipped-then-settles-after-the-window
  nights:
    - now: 2025-06-04T02:00:00
      sacct: |
        110|ana|kelp|gpu|normal|RUNNING|2025-06-02T12:00:00|2025-06-02T12:00:00|Unknown|136800|cpu=1,gres/gpu=1,node=1|1|1|0:0
      expect:
        2025-06-02: {gpu_hours.allocated: 12, jobs.by_state: {RUNNING: 1}, jobs.success_rate: null}
        2025-06-03: {gpu_hours.allocated: 24}
        2025-06-04: null
    - now: 2025-06-11T02:00:00
      since: 2025-06-04
      until: 2025-06-11
      sacct: |
        110|ana|kelp|gpu|normal|TIMEOUT|2025-06-02T12:00:00|2025-06-02T12:00:00|2025-06-10T12:00:00|691200|cpu=1,gres/gpu=1,node=1|1|1|0:0
      expect:
        2025-06-02: {gpu_hours.allocated: 12, jobs.by_state: {TIMEOUT: 1}, records.longest_job_hours: 192}
        2025-06: {gpu_hours.allocated: 192, jobs.total: 1}

- name: runaway-job-stops-being-charged
  since: 2025-06-02
  until: 2025-06-03
  sacct: |
    115|bo|fern|gpu|normal|RUNNING|2024-01-05T08:00:00|2024-01-05T08:00:00|Unknown|44467200|cpu=8,gres/gpu=4,node=1|1|8|0:0
    116|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=1,gres/gpu=1,node=1|1|1|0:0
  expect:
    2025-06-02: {gpu_hours.allocated: 1, active_users: 1}
  says: runaway

- name: cancelled-run-without-an-end-stops-after-its-elapsed-time
  sacct: |
    119|bo|fern|gpu|normal|CANCELLED by 40217|2025-06-02T08:00:00|2025-06-02T08:00:00|Unknown|1800|cpu=2,gres/gpu=1,node=1|1|2|0:0
  expect:
    2025-06-02: {gpu_hours.allocated: 0.5, cpu_hours_allocated: 1, jobs.by_state: {CANCELLED: 1}}
    2025-06: {gpu_hours.allocated: 0.5}

- name: twenty-five-hour-day
  timezone: America/Chicago
  now: 2025-12-01T02:00:00
  sacct: |
    113|ana|kelp|gpu|normal|COMPLETED|2025-11-02T00:00:00|2025-11-02T00:30:00|2025-11-02T03:30:00|14400|cpu=8,gres/gpu=2,node=1|1|8|0:0
    114|bo|kelp|gpu|normal|COMPLETED|2025-11-02T00:30:00|2025-11-02T01:30:00|2025-11-02T01:15:00|2700|cpu=1,gres/gpu=4,node=1|1|1|0:0
  expect:
    2025-11-02: {gpu_hours.allocated: 11, gpu_hours.reported: 400, hourly_gpu_hours.1: 7}

- name: epoch-and-offset-times
  timezone: America/Chicago
  sacct: |
    117|ana|kelp|gpu|normal|COMPLETED|1748836800|1748836800|1748844000|7200|cpu=1,gres/gpu=1,node=1|1|1|0:0
    118|ana|kelp|gpu|normal|COMPLETED|2025-06-02T15:00:00+0200|2025-06-02T15:00:00+0200|2025-06-02T17:00:00+0200|7200|cpu=1,gres/gpu=2,node=1|1|1|0:0
  expect:
    2025-06-01: {gpu_hours.allocated: 1, jobs.total: 1}
    2025-06-02: {gpu_hours.allocated: 5, hourly_gpu_hours.8: 2}

- name: three-utilization-figures-and-the-fallback
  sacct: |
    120|ana|kelp|gpu|normal|COMPLETED|2025-06-02T00:00:00|2025-06-02T00:00:00|2025-06-02T15:00:00|54000|cpu=1,gres/gpu:a100=4,gres/gpu=4,node=1|1|1|0:0
    121|ana|kelp|gpu|normal|COMPLETED|2025-06-03T00:00:00|2025-06-03T00:00:00|2025-06-03T12:00:00|43200|cpu=1,gres/gpu:h100=8,gres/gpu=8,node=1|1|1|0:0
  sreport: |
    2025-06-02|oak|gres/gpu|259200|57600|28800|345600|0|691200
  expect:
    2025-06-02:
      gpu_hours: {allocated: 60, available: 168, reported: 192, down: 24, idle: 96}
      utilization: {available: 0.3571, installed: 0.3125, availability: 0.875, from_sreport: true}
      reconciliation.sreport_allocated: 72
      reconciliation.difference: -12
    2025-06-03:
      gpu_hours.reported: 384
      utilization: {available: 0.25, installed: 0.25, availability: 1, from_sreport: false}
      reconciliation: null
    2025-06: {utilization.available: 0.2826, cloud_cost_avoided_usd: 504}

- name: more-than-capacity-is-not-clamped
  sacct: |
    122|ana|kelp|gpu|normal|COMPLETED|2025-06-02T00:00:00|2025-06-02T00:00:00|2025-06-02T18:00:00|64800|cpu=1,gres/gpu=16,node=2|2|1|0:0
  expect:
    2025-06-02: {utilization.available: 1.5}

- name: exact-daily-and-weighted-monthly-waits
  sacct: |
    130|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=1,node=1|1|1|0:0
    131|ana|kelp|gpu|normal|COMPLETED|2025-06-02T07:58:20|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=1,node=1|1|1|0:0
    132|ana|kelp|gpu|normal|COMPLETED|2025-06-02T07:43:20|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=1,node=1|1|1|0:0
    133|ana|kelp|gpu|normal|COMPLETED|2025-06-03T06:53:20|2025-06-03T08:00:00|2025-06-03T09:00:00|3600|cpu=1,node=1|1|1|0:0
  expect:
    2025-06-02: {wait_seconds: {p50: 100, p90: 820, p99: 982, samples: 3}}
    2025-06: {wait_seconds.p50: 1075, wait_seconds.p90: 1615, wait_seconds.approximate: true}

- name: extra-field-is-an-error-with-its-line
  sacct: |
    140|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=1,gres/gpu=1,node=1|1|1|0:0
    141|ana|ke|lp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=1,gres/gpu=1,node=1|1|1|0:0
  fails: true
  says: "sacct.txt:2"
  expect: {2025-06-02: null}

- name: empty-answer-does-not-erase-a-busy-day
  nights:
    - sacct: |
        150|ana|kelp|gpu|normal|COMPLETED|2025-06-02T08:00:00|2025-06-02T08:00:00|2025-06-02T09:00:00|3600|cpu=1,gres/gpu=1,node=1|1|1|0:0
    - since: 2025-06-02
      until: 2025-06-03
      sacct: ""
      fails: true
      expect:
        2025-06-02: {gpu_hours.allocated: 1}
