apiVersion: v2
name: daybook
description: Verified, private daily figures of a research cluster, as a nightly git commit
type: application
version: 0.1.0
appVersion: "0.1.0"
# Sidecar containers are on by default from 1.29.
kubeVersion: ">=1.29.0-0"
