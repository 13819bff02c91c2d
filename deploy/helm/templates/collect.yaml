{{- $deadline := int .Values.collect.deadlineSeconds -}}
{{ include "daybook.cronJob" (list . "collect") }}
    spec: {{- include "daybook.collectSpec" (dict "root" . "deadline" $deadline "command" (list "collect" (include "daybook.timeoutFlag" $deadline))) | nindent 6 }}
