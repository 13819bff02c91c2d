{{- if .Values.networkPolicy.enabled }}
{{- $v := .Values }}
{{- /* The adopt Job runs the private services and clones the repository. */}}
{{- $rules := dict "collect" $v.collect.egress "publish" $v.publish.egress "audit" $v.audit.egress "adopt" (concat $v.collect.egress $v.audit.egress) "setup" list }}
{{- range $component, $egress := $rules }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "daybook.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "daybook.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with $egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
