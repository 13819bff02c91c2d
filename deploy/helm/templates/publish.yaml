{{ include "daybook.cronJob" (list . "publish") }}
    spec: {{- include "daybook.publishSpec" (list . "publish") | nindent 6 }}
