# For Flux: point a Kustomization at this folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: daybook
resources: [flux.yaml]
configMapGenerator:
  - name: daybook-values
    files: [values.yaml, groups.yaml]
    options:
      disableNameSuffixHash: true
      labels: {reconcile.fluxcd.io/watch: Enabled}
