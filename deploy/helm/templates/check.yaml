{{- /* The program itself, in each image, reads the configuration before an install or upgrade takes effect. */}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "daybook.metadata" (list . "check") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data: {{- include "daybook.config" . | nindent 2 }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "daybook.metadata" (list . "check") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec: {{- include "daybook.jobSpec" (dict "root" . "component" "setup" "deadline" 280) | nindent 2 }}
      containers:
        {{- range list "gate" "full" "ingest" }}
        {{- if get $.Values.images . }}
        - name: {{ . }}
          {{- include "daybook.container" (list $ . 10000 "other") | nindent 10 }}
          command: [daybook, doctor, --config=/etc/daybook/config, --config-only, --strict]
          volumeMounts:
            - {name: config, mountPath: /etc/daybook/config, readOnly: true}
        {{- end }}
        {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ include "daybook.name" . }}-check}}
