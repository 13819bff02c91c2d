{{- include "daybook.validate" . -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "daybook.metadata" (list . "config") | nindent 2 }}
data: {{- include "daybook.config" . | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "daybook.metadata" (list . "publish") | nindent 2 }}
data: {{- include "daybook.publishConfig" . | nindent 2 }}
