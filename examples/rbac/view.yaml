# Lets everyone with the view, edit or admin role read their namespace's DNSAccess.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zonesmith-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [zonesmith.dev]
  resources: [dnsaccesses]
  verbs: [get, list, watch]
