{{/* The three files, as a ConfigMap's data. */}}
{{- define "daybook.config" -}}
{{- $sources := deepCopy .Values.sources -}}
{{- if .Values.shared.jobSummaries -}}
{{- $_ := merge $sources (dict "job_summaries" (dict "folder" "/shared/job-summaries")) -}}
{{- end -}}
{{- if .Values.shared.model -}}
{{- $_ := merge $sources (dict "prediction" (dict "model_dir" "/shared/model")) -}}
{{- end -}}
cluster.yaml: | {{- toYaml .Values.cluster | nindent 2 }}
groups.yaml: | {{- toYaml .Values.groups | nindent 2 }}
sources.yaml: | {{- toYaml $sources | nindent 2 }}
{{- end -}}

{{/* Publish gets its own settings and no others: the allowlist holds unpublished account names. */}}
{{- define "daybook.publishConfig" -}}
{{- $files := dict "ssh_key_file" "/etc/daybook/git/ssh-key" "known_hosts_file" "/etc/daybook/git/known_hosts" -}}
{{- if hasPrefix "https://" .Values.repository -}}
{{- $files = dict "token_file" "/etc/daybook/git/token" -}}
{{- end -}}
{{- if .Values.publish.caConfigMap -}}
{{- $_ := set $files "ca_file" "/etc/daybook/git-ca/ca.crt" -}}
{{- end -}}
{{- $publish := merge $files (.Values.sources.publish | default dict) -}}
cluster.yaml: ""
groups.yaml: ""
sources.yaml: | {{- dict "timezone" .Values.sources.timezone "publish" $publish | toYaml | nindent 2 }}
{{- end -}}

{{/* What the schema cannot say. */}}
{{- define "daybook.validate" -}}
{{- $v := .Values -}}
{{- if and (eq $v.ingest.mode "remote") (not $v.ingest.address) -}}
{{- fail "ingest.address: required when ingest.mode is remote; give HOST:PORT" -}}
{{- end -}}
{{- if not (or $v.audit.repository (hasPrefix "https://" $v.repository)) -}}
{{- fail "audit.repository: required when repository is reached over SSH, as audit has no credential; give the public https:// URL" -}}
{{- end -}}
{{- $secrets := compact (list $v.keys.userSecret $v.keys.signingSecret $v.publish.gitSecret $v.ingest.mungeSecret $v.ingest.sourcesSecret $v.ingest.tlsSecret) -}}
{{- if ne (len $secrets) (len (uniq $secrets)) -}}
{{- fail "two values name the same Secret, which would give one service another's key; make a Secret for each" -}}
{{- end -}}
{{- if and (dig "job_summaries" "enabled" false $v.sources) (not $v.shared.jobSummaries) -}}
{{- fail "shared.jobSummaries: required when sources.job_summaries is enabled; give the volume that users read" -}}
{{- end -}}
{{- if and (dig "prediction" "enabled" false $v.sources) (not $v.shared.model) -}}
{{- fail "shared.model: required when sources.prediction is enabled; give the volume that users read" -}}
{{- end -}}
{{- end -}}
