{{template "every cluster" .}}
---
apiVersion: v1
kind: Service
metadata:
  name: clusters
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'clusters.default.example'
    zonesmith.dev/shared: "true"
    zonesmith.dev/ttl: "60"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "198.51.100.31"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: own
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'west.default.example'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "198.51.100.32"}]}}
