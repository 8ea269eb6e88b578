# Lets everyone with the view, edit or admin role read their namespace's DNSAccess and
# DNSNames, and those with edit or admin write DNSNames.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [zonesmith.dev]
  resources: [dnsaccesses, dnsnames]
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
  resources: [dnsnames]
  verbs: [create, update, patch, delete, deletecollection]
