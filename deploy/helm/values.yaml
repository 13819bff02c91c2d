# No value is a secret: those that end in Secret or ConfigMap name objects that you make.
# `daybook init config --keys keys` makes the keys, and prints the commands that store them.

# -- The data repository that publish pushes to, as an ssh:// or https:// URL or as user@host:path. Required.
repository: ""

# -- The content of cluster.yaml.
cluster: {}
# -- The content of groups.yaml: the allowlist. Keep it in a file of its own, under review.
groups: {}
# -- The content of sources.yaml. The chart sets the paths of git credentials and shared folders.
sources:
  # -- The zone of the cluster's days, and of the schedules below.
  timezone: UTC
  # -- The privacy rules.
  privacy:
    # -- `differencing` also withstands subtraction between days, months and commits.
    protection: differencing

# -- The images, which you build from the project's Dockerfile.
images:
  # -- The full image, with its tag. Required.
  full: ""
  # -- The image of the target `privacy-gate`, with its tag. Required.
  gate: ""
  # -- For ingest and munge: an image built on the full one, with your own Slurm client. Empty for the full one.
  ingest: ""
  # -- Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # -- The names of Secrets for a private registry. With one, both collect and publish refer to it.
  pullSecrets: []

# -- Where the keys are.
keys:
  # -- A Secret with `user-hash.secret`. Only ingest mounts it.
  userSecret: daybook-user-secret
  # -- A Secret with `signing-key.pem`. Only the gate mounts it.
  signingSecret: daybook-signing-key
  # -- A ConfigMap with `gate-key.pem`, the public key that publish and audit trust.
  gateConfigMap: daybook-gate-key

# -- How Slurm and the other sources are reached.
ingest:
  # -- `pod` runs ingest and a Slurm client in the collect pod; `remote` calls an ingest elsewhere.
  mode: pod
  # -- For `pod`: a ConfigMap with `slurm.conf` and the files that it includes.
  slurmConfigMap: daybook-slurm
  # -- For `pod`: a Secret with the cluster's `munge.key`. Empty starts no munged.
  mungeSecret: daybook-munge
  # -- For `pod`: a Secret with the other sources' credentials, mounted at /etc/daybook/sources. Optional.
  sourcesSecret: ""
  # -- For `pod`: the user id that Slurm sees. Under PrivateData it must be an Operator's.
  userId: 10001
  # -- For `remote`: ingest's HOST:PORT.
  address: ""
  # -- For `remote`: a Secret with the client's `tls.crt` and `tls.key`, and `ca.crt`. Only aggregate mounts it.
  tlsSecret: daybook-ingest-tls

# -- The CronJob that reads the sources, and writes a signed release to the outbox.
collect:
  # -- When it runs. Leave Slurm an hour after midnight, and avoid the hours in which clocks change.
  schedule: "15 3 * * *"
  # -- Pauses it, as before a restore.
  suspend: false
  # -- It is ended after this many seconds.
  deadlineSeconds: 7200
  # -- The same for the one-off backfill and adopt Jobs.
  oneOffDeadlineSeconds: 43200
  # -- Where it may connect, beside DNS. Add `to:` blocks, and the ports of your other sources or remote ingest.
  egress:
    - ports: [{port: 6817}, {port: 6819}]

# -- The CronJob that pushes the newest release. With nothing new it commits nothing.
publish:
  # -- When it runs. The second time makes good a failed first.
  schedule: "30 4,7 * * *"
  # -- Pauses it.
  suspend: false
  # -- It is ended after this many seconds.
  deadlineSeconds: 1800
  # -- A Secret with `ssh-key` and `known_hosts` for an SSH remote, or `token` for an HTTPS one.
  gitSecret: daybook-git
  # -- A ConfigMap with `ca.crt`, if the HTTPS server has a private authority. Audit uses it too.
  caConfigMap: ""
  # -- Where it may connect, beside DNS.
  egress:
    - ports: [{port: 22}, {port: 443}]

# -- The CronJob that clones the public repository without a credential, and verifies it.
audit:
  # -- When it runs.
  schedule: "0 9 * * *"
  # -- Pauses it.
  suspend: false
  # -- It is ended after this many seconds.
  deadlineSeconds: 1800
  # -- A URL that needs no credential. Empty for `repository`, which must then be an https:// one.
  repository: ""
  # -- It fails when the last run is older than this.
  maxAge: 36h
  # -- Where it may connect, beside DNS.
  egress:
    - ports: [{port: 443}]

# -- The three claims, which `helm uninstall` leaves in place.
storage:
  # -- Their storage class; empty for the default. SQLite needs working locks, so avoid NFS.
  className: ""
  # -- The size of aggregate's state.
  state: 5Gi
  # -- The size of the gate's ledger.
  ledger: 2Gi
  # -- The size of the outbox.
  outbox: 2Gi

# -- Folders that the cluster's users read, which the gate writes as user 10003.
shared:
  # -- A volume source, such as `persistentVolumeClaim: {claimName: ...}`, for sources.job_summaries.
  jobSummaries: {}
  # -- A volume source for the model of sources.prediction.
  model: {}

# -- Each container's requests and limits.
resources:
  # -- Ingest and the sacct that it runs.
  ingest: {requests: {cpu: 100m, memory: 256Mi}, limits: {cpu: "2", memory: 2Gi}}
  # -- Aggregate, which also trains the predictor.
  aggregate: {requests: {cpu: 100m, memory: 256Mi}, limits: {cpu: "2", memory: 2Gi}}
  # -- The gate.
  gate: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: "1", memory: 1Gi}}
  # -- Every other container.
  other: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: "1", memory: 512Mi}}

# -- Labels of the nodes that the pods may run on.
nodeSelector: {}
# -- Taints that the pods put up with.
tolerations: []

# -- A NetworkPolicy for each pod: nothing in, and only its `egress` out.
networkPolicy:
  # -- Whether to make them. They bind only where the network plugin enforces them.
  enabled: true

# -- Alerts for a failed or missing night. They need the Prometheus Operator and kube-state-metrics.
alerts:
  # -- Whether to make the PrometheusRule.
  enabled: false
  # -- Labels by which your Prometheus selects rules.
  labels: {}
  # -- A CronJob that has not succeeded for this many hours is missing.
  missingAfterHours: 30
