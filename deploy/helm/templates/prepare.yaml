{{- /*
Mounts the claims once, and no shared folder. That binds them together on one node, so that nothing
waits for a pending claim, and lets fsGroup open them to a collect pod that goes without it.
*/}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "daybook.metadata" (list . "prepare") | nindent 2 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    # Argo CD would wait for the claims to bind before a later hook.
    argocd.argoproj.io/hook: Sync
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec: {{- include "daybook.jobSpec" (dict "root" . "component" "setup" "deadline" 280) | nindent 2 }}
      containers:
        {{- range list "state" "ledger" "outbox" }}
        - name: {{ . }}
          {{- include "daybook.container" (list $ "gate" 10000 "other") | nindent 10 }}
          command: [test, -w, /claim]
          volumeMounts: [{name: {{ . }}, mountPath: /claim}]
        {{- end }}
      volumes: {{- include "daybook.claimVolumes" . | indent 8 }}
