apiVersion: v1
kind: Service
metadata:
  name: gone
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "gone"}}, gone.views.builtin.example'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.99"}]}}
