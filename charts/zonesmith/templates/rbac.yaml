{{- $id := list . "zonesmith" }}
{{- $args := join " " .Values.args -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith
  labels:
    {{- include "zonesmith.labels" $id | nindent 4 }}
rules:
# What asks for names, and where they lead.
- apiGroups: [""]
  resources: [namespaces, nodes, services]
  verbs: [list, watch]
{{- if regexMatch `--read-pods|--sources[= ]\S*pod` $args }}
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
{{- end }}
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gateways, listenersets, grpcroutes, httproutes, tcproutes, tlsroutes, udproutes]
  verbs: [list, watch]
- apiGroups: [externaldns.k8s.io]
  resources: [dnsendpoints]
  verbs: [list, watch]
{{- range $word, $rule := include "zonesmith.optionalSources" . | fromYaml }}
{{- if regexMatch (printf `--sources[= ]\S*%s` $word) $args }}
- apiGroups: [{{ $rule.group }}]
  resources: {{ toJson $rule.resources }}
  verbs: [list, watch]
{{- end }}
{{- end }}
{{- range .Values.sourceResources }}
- apiGroups: [{{ splitList "." . | rest | join "." | quote }}]
  resources: [{{ splitList "." . | first | quote }}]
  verbs: [list, watch]
{{- end }}
- apiGroups: [zonesmith.dev]
  resources: [dnsnames, dnssources, dnszones]
  verbs: [list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list, watch]
# Whether the system namespace is there, and the default owner ID.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
# The verdicts.
- apiGroups: [""]
  resources: [services/status]
  verbs: [patch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gateways/status, grpcroutes/status, httproutes/status, tcproutes/status, tlsroutes/status, udproutes/status]
  verbs: [patch]
- apiGroups: [externaldns.k8s.io]
  resources: [dnsendpoints/status]
  verbs: [patch]
- apiGroups: [zonesmith.dev]
  resources: [dnsnames/status, dnssources/status, dnszones/status]
  verbs: [patch]
- apiGroups: [zonesmith.dev]
  resources: [dnsaccesses]
  verbs: [list, watch, create, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- if .Values.exposures.enabled }}
# ServiceExposures.
- apiGroups: [zonesmith.dev]
  resources: [serviceexposures]
  verbs: [list, watch]
- apiGroups: [zonesmith.dev]
  resources: [serviceexposures/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [services]
  verbs: [get, create, patch, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [list, watch]
{{- end }}
---
{{ include "zonesmith.binding" (list . "zonesmith" "ClusterRole" "zonesmith") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "zonesmith.metadata" $id | nindent 2 }}
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
- apiGroups: [zonesmith.dev]
  resources: [dnsrecords]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [zonesmith.dev]
  resources: [dnsmarkers]
  verbs: [list, create, update, delete]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [zonesmith]
  verbs: [get, update]
---
{{ include "zonesmith.binding" (list . "zonesmith" "Role" "zonesmith") }}
