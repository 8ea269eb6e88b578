# For a Zonesmith that runs without the chart, which has roles like these. Everyone with
# view, edit or admin may read their namespace's names, and the last two ask for names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [zonesmith.dev]
  resources: [dnsaccesses, dnsnames, serviceexposures]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [zonesmith.dev]
  resources: [dnsnames, serviceexposures]
  verbs: [create, update, patch, delete, deletecollection]
