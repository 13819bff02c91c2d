{{/* The three files, as a ConfigMap's data. */}}
{{- define "daybook.config" -}}
{{- $sources := deepCopy .Values.sources -}}
{{- if .Values.shared.jobSummaries.claimName -}}
{{- $_ := set $sources "job_summaries" (set ($sources.job_summaries | default dict) "folder" "/shared/job-summaries") -}}
{{- end -}}
{{- if .Values.shared.model.claimName -}}
{{- $_ := set $sources "prediction" (set ($sources.prediction | default dict) "model_dir" "/shared/model") -}}
{{- end -}}
cluster.yaml: | {{- toYaml .Values.cluster | nindent 2 }}
{{- if .Values.groupsFile }}
groups.yaml: {{ toJson .Values.groupsFile }}
{{- else }}
groups.yaml: | {{- toYaml .Values.groups | nindent 2 }}
{{- end }}
sources.yaml: | {{- toYaml $sources | nindent 2 }}
{{- end -}}

{{/* Publish gets its own settings and no others: the allowlist holds unpublished account names. */}}
{{- define "daybook.publishConfig" -}}
{{- $files := dict "ssh_key_file" "/etc/daybook/git/ssh-key" "known_hosts_file" "/etc/daybook/git/known_hosts" -}}
{{- if hasPrefix "https://" .Values.repository -}}
{{- $files = dict "token_file" "/etc/daybook/git/token" -}}
{{- end -}}
{{- if .Values.caConfigMap -}}
{{- $_ := set $files "ca_file" "/etc/daybook/git-ca/ca.crt" -}}
{{- end -}}
{{- $publish := merge $files (.Values.sources.publish | default dict) -}}
cluster.yaml: ""
groups.yaml: ""
sources.yaml: | {{- dict "timezone" .Values.sources.timezone "publish" $publish | toYaml | nindent 2 }}
{{- end -}}
