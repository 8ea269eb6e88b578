{{- if regexMatch `--nsx-grants(=(1|t|T|true|True|TRUE))?( |$)` (join " " .Values.args) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-nsx-grants
  labels:
    {{- include "zonesmith.labels" (list . "zonesmith") | nindent 4 }}
rules:
- apiGroups: [zonesmith.dev]
  resources: [dnszones]
  verbs: [create, patch, delete]
- apiGroups: [crd.nsx.vmware.com]
  resources: [vpcnetworkconfigurations]
  verbs: [list, watch]
- apiGroups: [crd.nsx.vmware.com]
  resources: [networkinfos]
  verbs: [list, watch, patch]
---
{{ include "zonesmith.binding" (list . "zonesmith" "ClusterRole" "zonesmith-nsx-grants") }}
{{- end }}
