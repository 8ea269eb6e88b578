# Whoever has the role view, edit or admin in a namespace may read its names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-aggregate-to-view
  labels:
    {{- include "zonesmith.labels" (list . "zonesmith") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [zonesmith.dev]
  resources: [dnsaccesses, dnsnames, serviceexposures]
  verbs: [get, list, watch]
---
# Whoever has edit or admin may ask for names. They can create Services already, so a
# ServiceExposure gives them nothing new.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-aggregate-to-edit
  labels:
    {{- include "zonesmith.labels" (list . "zonesmith") | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [zonesmith.dev]
  resources: [dnsnames{{ if .Values.exposures.enabled }}, serviceexposures{{ end }}]
  verbs: [create, update, patch, delete, deletecollection]
