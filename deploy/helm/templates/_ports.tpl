{{/* The port of a URL, of HOST:PORT, or of an SSH address. */}}
{{- define "daybook.port" -}}
{{- $usual := dict "http" 80 "https" 443 "git" 9418 "ldap" 389 "ldaps" 636 -}}
{{- $scheme := regexFind "^[a-z]+://" . | trimSuffix "://" -}}
{{- $host := trimPrefix (print $scheme "://") . | splitList "/" | first -}}
{{- regexFind ":[0-9]+$" $host | trimPrefix ":" | default (get $usual $scheme) | default 22 -}}
{{- end -}}

{{/* The port that git dials. Takes (list $ REPOSITORY). */}}
{{- define "daybook.gitPort" -}}
{{- $proxy := hasPrefix "https://" (last .) | ternary (first .).Values.httpsProxy "" -}}
{{- /* What follows the colon of user@host:path is no port. */ -}}
{{- include "daybook.port" ($proxy | default (contains "://" (last .) | ternary (last .) "")) -}}
{{- end -}}

{{/* The ports that the collect pod dials, with spaces between. */}}
{{- define "daybook.collectPorts" -}}
{{- if eq .Values.ingest.mode "remote" -}}
{{ include "daybook.port" .Values.ingest.address }}
{{- else -}}
{{- $sources := .Values.sources.sources | default dict -}}
6817 6819
{{- with ($sources.prometheus).url }} {{ include "daybook.port" . }}{{ end -}}
{{- if ($sources.directory).enabled }}{{ with $sources.directory.ldap_uri }} {{ include "daybook.port" . }}{{ end }}{{ end -}}
{{- if ($sources.storage).enabled -}}
{{- with $sources.storage.ssh_via }} {{ include "daybook.port" . }}{{ else }} {{ $sources.storage.ssh_port | default 22 | int }}{{ end -}}
{{- end -}}
{{- end -}}
{{- end -}}
