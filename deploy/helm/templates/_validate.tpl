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
{{- if eq (int $v.ingest.userId) (int $v.gate.userId) -}}
{{- fail "gate.userId: the same as ingest.userId; give each service a user of its own" -}}
{{- end -}}
{{- include "daybook.validateFolders" $v -}}
{{- include "daybook.validateGroups" $v -}}
{{- /* Without a cluster, as under `helm template`, even a list is empty. */ -}}
{{- if $v.checkReferences }}{{ if lookup "v1" "ConfigMap" .Release.Namespace "" -}}
{{- include "daybook.validateReferences" . -}}
{{- end }}{{ end -}}
{{- end -}}

{{- define "daybook.validateFolders" -}}
{{- if and (.sources.job_summaries).enabled (not .shared.jobSummaries.claimName) -}}
{{- fail "shared.jobSummaries.claimName: required when sources.job_summaries is enabled; give the volume that users read" -}}
{{- end -}}
{{- if and (.sources.prediction).enabled (not .shared.model.claimName) -}}
{{- fail "shared.model.claimName: required when sources.prediction is enabled; give the volume that users read" -}}
{{- end -}}
{{- if and .shared.model.claimName (deepEqual .shared.model .shared.jobSummaries) -}}
{{- fail "shared.model: the same folder as shared.jobSummaries; give each a subPath of its own" -}}
{{- end -}}
{{- end -}}

{{- define "daybook.validateGroups" -}}
{{- if and .groups .groupsFile -}}
{{- fail "groups and groupsFile are both set; keep the allowlist in one of them" -}}
{{- end -}}
{{- /* Helm reads the key 0123 as 83, and `no` as false, which would name another account's usage. */ -}}
{{- range $account, $_ := .groups.accounts -}}
{{- if regexMatch "^(true|false|-?(0|[1-9][0-9]*)(\\.[0-9]+)?(e[+-][0-9]+)?)$" $account -}}
{{- fail (printf "groups.accounts: Helm may have rewritten the account %s; give the file's own text with --set-file groupsFile=groups.yaml" $account) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* A pod that mounts something missing would wait until its deadline, and leave no log. */}}
{{- define "daybook.validateReferences" -}}
{{- $v := .Values -}}
{{- $git := hasPrefix "https://" $v.repository | ternary (list "token") (list "ssh-key" "known_hosts") -}}
{{- $wanted := list
  (list "keys.signingSecret" "Secret" $v.keys.signingSecret "signing-key.pem")
  (list "keys.gateConfigMap" "ConfigMap" $v.keys.gateConfigMap "gate-key.pem")
  (concat (list "publish.gitSecret" "Secret" $v.publish.gitSecret) $git)
  (list "caConfigMap" "ConfigMap" $v.caConfigMap "ca.crt") -}}
{{- if eq $v.ingest.mode "remote" -}}
{{- $wanted = append $wanted (list "ingest.tlsSecret" "Secret" $v.ingest.tlsSecret "tls.crt" "tls.key" "ca.crt") -}}
{{- else -}}
{{- $wanted = concat $wanted (list
  (list "keys.userSecret" "Secret" $v.keys.userSecret "user-hash.secret")
  (list "ingest.slurmConfigMap" "ConfigMap" $v.ingest.slurmConfigMap "slurm.conf")
  (list "ingest.mungeSecret" "Secret" $v.ingest.mungeSecret "munge.key")
  (list "ingest.sourcesSecret" "Secret" $v.ingest.sourcesSecret)) -}}
{{- end -}}
{{- range $key, $folder := $v.shared -}}
{{- $wanted = append $wanted (list (printf "shared.%s.claimName" $key) "PersistentVolumeClaim" $folder.claimName) -}}
{{- end -}}
{{- range list "state" "ledger" "outbox" -}}
{{- $wanted = append $wanted (list (printf "storage.%s.existingClaim" .) "PersistentVolumeClaim" (get $v.storage .).existingClaim) -}}
{{- end -}}
{{- range $wanted -}}
{{- $value := index . 0 -}}{{- $kind := index . 1 -}}{{- $name := index . 2 -}}
{{- if $name -}}
{{- $found := lookup "v1" $kind $.Release.Namespace $name -}}
{{- if not $found -}}
{{- fail (printf "%s: no %s %s in the namespace %s; make it first (docs/kubernetes.md)" $value $kind $name $.Release.Namespace) -}}
{{- end -}}
{{- range slice . 3 -}}
{{- if not (hasKey ($found.data | default dict) .) -}}
{{- fail (printf "%s: the %s %s has no key %s; make it anew with --from-file=%s=FILE" $value $kind $name . .) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
