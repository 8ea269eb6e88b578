{{- if .Values.nodes.enabled }}
{{- $config := .Values.nodes.config | default dict }}
{{- $loadBalancers := false }}
{{- range $config.clouds }}
{{- if (.aws | default dict).loadBalancers }}{{ $loadBalancers = true }}{{ end }}
{{- end }}
{{- $id := list . "zonesmith-nodes" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-nodes
  labels:
    {{- include "zonesmith.labels" $id | nindent 4 }}
rules:
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch, patch{{ if dig "deleteNodes" "enabled" false $config }}, delete{{ end }}]
{{- if ne (dig "mode" "" $config) "LabelsOnly" }}
- apiGroups: [""]
  resources: [nodes/status]
  verbs: [patch]
{{- end }}
{{- if $config.volumes }}
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [list, watch, patch]
{{- end }}
{{- if $loadBalancers }}
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch, patch]
- apiGroups: [""]
  resources: [services/status]
  verbs: [patch]
{{- end }}
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [{{ quote .Release.Namespace }}]
  verbs: [get]
---
{{ include "zonesmith.binding" (list . "zonesmith-nodes" "ClusterRole" "zonesmith-nodes") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "zonesmith.metadata" $id | nindent 2 }}
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [zonesmith-nodes]
  verbs: [get, update]
---
{{ include "zonesmith.binding" (list . "zonesmith-nodes" "Role" "zonesmith-nodes") }}
{{- end }}
