{{- if .Values.alerts.enabled }}
{{- $name := include "daybook.name" . }}
{{- $ours := printf "namespace=%q, cronjob=~\"%s-(collect|publish|audit)\"" .Release.Namespace $name }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "daybook.labels" (list . "alerts") | nindent 4 }}
    {{- with .Values.alerts.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    - name: daybook
      rules:
        - alert: DaybookNightFailed
          expr: >-
            kube_cronjob_status_last_schedule_time{ {{- $ours -}} }
            unless on (namespace, cronjob) kube_cronjob_status_active > 0
            unless on (namespace, cronjob)
            kube_cronjob_status_last_successful_time >= on (namespace, cronjob) kube_cronjob_status_last_schedule_time
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: {{ quote "The last run of {{ $labels.cronjob }} failed. Read its Job's log." }}
        - alert: DaybookNightMissing
          expr: >-
            time() - (
            kube_cronjob_status_last_successful_time{ {{- $ours -}} }
            or on (namespace, cronjob) kube_cronjob_created{ {{- $ours -}} }
            ) > {{ int .Values.alerts.missingAfterHours }} * 3600
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: {{ printf "{{ $labels.cronjob }} has not succeeded for %d hours." (int .Values.alerts.missingAfterHours) | quote }}
{{- end }}
