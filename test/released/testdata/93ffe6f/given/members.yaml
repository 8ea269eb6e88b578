# Each of these sorts before its holder, and is made before it in the test of an upgrade.
# The same targets, with no opt-in.
apiVersion: v1
kind: Service
metadata:
  name: a-equal
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "equal"}}'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.20"}]}}
---
# Other targets of the same type.
apiVersion: v1
kind: Service
metadata:
  name: a-pool
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "pool"}}'
    zonesmith.dev/shared: "true"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.22"}]}}
---
# AAAA beside the holder's A.
apiVersion: v1
kind: Service
metadata:
  name: a-families
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "families"}}'
    zonesmith.dev/shared: "true"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "2001:db8::23"}]}}
---
# Other types beside the holder's address.
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: a-mixed, namespace: shop, annotations: {zonesmith.dev/shared: "true"}}
spec:
  hostnames: [{{template "typed" "mixed"}}]
  records:
  - {type: MX, values: [10 mx.example.net]}
  - {type: TXT, values: [of a member]}
---
# An address beside the holder's TXT.
apiVersion: v1
kind: Service
metadata:
  name: a-text-first
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "text-first"}}'
    zonesmith.dev/shared: "true"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.25"}]}}
---
# Guests of another namespace, with other targets, another type and the same targets.
apiVersion: v1
kind: Service
metadata:
  name: a-guest
  namespace: blog
  annotations:
    zonesmith.dev/hostname: '{{template "names" "guests"}}'
    zonesmith.dev/shared: "true"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.27"}]}}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: a-guest, namespace: blog, annotations: {zonesmith.dev/shared: "true"}}
spec:
  hostnames: [{{template "typed" "guest-types"}}]
  records:
  - {type: TXT, values: [of a guest]}
---
apiVersion: v1
kind: Service
metadata:
  name: a-equal-guest
  namespace: blog
  annotations:
    zonesmith.dev/hostname: '{{template "names" "equal-guest"}}'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.28"}]}}
---
# With merge: Always, no opt-in is needed.
apiVersion: v1
kind: Service
metadata:
  name: a-merged
  namespace: blog
  annotations:
    zonesmith.dev/hostname: 'merged.prefix.example'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.30"}]}}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: a-merged, namespace: blog}
spec:
  hostnames: [merged.prefix.example]
  records:
  - {type: TXT, values: [merged]}
---
# Nodes pool by themselves.
apiVersion: v1
kind: Node
metadata:
  name: a-n2
  labels: {topology.kubernetes.io/zone: east-b}
  annotations: {zonesmith.dev/hostname: 'nodes.builtin.example, nodes.default.example'}
status: {conditions: [{type: Ready, status: "True"}], addresses: [{type: ExternalIP, address: 192.0.2.6}]}
