{{- range list "state" "ledger" "outbox" }}
{{- $claim := get $.Values.storage . }}
{{- if not $claim.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "daybook.metadata" (list $ .) | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  {{- with $.Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: {requests: {storage: {{ $claim.size }}}}
{{- end }}
{{- end }}
