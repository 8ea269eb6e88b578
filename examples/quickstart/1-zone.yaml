# The cluster admin's part: the namespace test1 may use names in example.com.
# With no backend, Zonesmith's own name server answers for the zone.
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata:
  name: example
spec:
  domain: example.com
  allow:
  - namespaces: [test1]
---
apiVersion: v1
kind: Namespace
metadata:
  name: test1
