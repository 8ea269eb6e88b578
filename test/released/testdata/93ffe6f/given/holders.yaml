{{define "accepted"}}{parents: [{parentRef: {name: edge}, controllerName: example.net/gateway, conditions: [{type: Accepted, status: "True", reason: Accepted, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]}]}{{end}}
# One object of each kind.
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "service"}}'
    zonesmith.dev/ttl: "60"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.1"}, {ip: "192.0.2.2"}, {ip: "2001:db8::1"}]}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  namespace: shop
  annotations: {external-dns.alpha.kubernetes.io/hostname: '{{template "names" "ingress"}}'}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
status: {loadBalancer: {ingress: [{hostname: lb.example.net}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
  namespace: shop
  annotations: {zonesmith.dev/hostname: '{{template "names" "gateway"}}'}
spec:
  gatewayClassName: any
  listeners:
  - {name: http, port: 80, protocol: HTTP}
  - {name: tls, port: 443, protocol: TLS, tls: {mode: Passthrough}}
  - {name: tcp, port: 5432, protocol: TCP}
  - {name: udp, port: 53, protocol: UDP}
status: {addresses: [{type: IPAddress, value: 192.0.2.3}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: httproute
  namespace: shop
spec:
  parentRefs: [{name: edge}]
  hostnames: [{{template "names" "httproute"}}]
  rules: [{backendRefs: [{name: web, port: 80}]}]
status: {{template "accepted"}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: grpcroute
  namespace: shop
spec:
  parentRefs: [{name: edge}]
  hostnames: [{{template "names" "grpcroute"}}]
  rules: [{backendRefs: [{name: web, port: 80}]}]
status: {{template "accepted"}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata:
  name: tlsroute
  namespace: shop
spec:
  parentRefs: [{name: edge}]
  hostnames: [{{template "names" "tlsroute"}}]
  rules: [{backendRefs: [{name: web, port: 80}]}]
status: {{template "accepted"}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TCPRoute
metadata:
  name: tcproute
  namespace: shop
  annotations: {zonesmith.dev/hostname: '{{template "names" "tcproute"}}'}
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{name: web, port: 80}]}]
status: {{template "accepted"}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: UDPRoute
metadata:
  name: udproute
  namespace: shop
  annotations: {zonesmith.dev/hostname: '{{template "names" "udproute"}}'}
spec:
  parentRefs: [{name: edge}]
  rules: [{backendRefs: [{name: web, port: 80}]}]
status: {{template "accepted"}}
---
apiVersion: externaldns.k8s.io/v1alpha1
kind: DNSEndpoint
metadata: {name: endpoints, namespace: shop}
spec:
  endpoints:
  - {dnsName: dnsendpoint.builtin.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
  - {dnsName: dnsendpoint.default.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
  - {dnsName: dnsendpoint.bare.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
  - {dnsName: dnsendpoint.prefix.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
  - {dnsName: dnsendpoint.template.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
  - {dnsName: dnsendpoint.suffix.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
  - {dnsName: dnsendpoint.encrypted.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
  - {dnsName: dnsendpoint.nsx.example, recordType: A, recordTTL: 180, targets: [192.0.2.4]}
---
apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {topology.kubernetes.io/zone: east-a}
  annotations: {zonesmith.dev/hostname: '{{template "names" "node"}}, nodes.builtin.example, nodes.default.example'}
status: {conditions: [{type: Ready, status: "True"}], addresses: [{type: ExternalIP, address: 192.0.2.5}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: worker
  namespace: shop
  annotations: {zonesmith.dev/internal-hostname: '{{template "names" "pod"}}'}
spec: {nodeName: n1, containers: [{name: main, image: none}]}
status: {phase: Running, podIP: 10.1.0.6, podIPs: [{ip: 10.1.0.6}], conditions: [{type: Ready, status: "True"}]}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: address, namespace: shop}
spec:
  hostnames: [{{template "names" "dnsname"}}]
  records:
  - {type: A, values: [192.0.2.7]}
  - {type: TXT, values: [beside an address]}
---
# The other record types.
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: types, namespace: shop}
spec:
  hostnames: [{{template "typed" "types"}}]
  records:
  - {type: CAA, values: ['0 issue "ca.example.net"']}
  - {type: HTTPS, values: ['1 . alpn=h2,h3']}
  - {type: MX, values: [10 mx1.example.net, 20 mx2.example.net]}
  - {type: PTR, values: [host.example.net]}
  - {type: SRV, values: [0 5 443 host.example.net]}
  - {type: SVCB, values: [1 host.example.net port=8443]}
  - {type: TXT, values: [v=spf1 -all, 'with "quotes", a \ and é', longlonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglong]}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: delegation, namespace: shop}
spec:
  hostnames: [{{template "typed" "child"}}]
  records:
  - {type: NS, values: [ns1.example.net, ns2.example.net]}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: underscore, namespace: shop}
spec:
  hostnames: [{{template "typed" "_dmarc.dnsname"}}]
  records:
  - {type: TXT, values: [v=DMARC1; p=reject]}
---
# Names whose markers need care.
apiVersion: v1
kind: Service
metadata:
  name: wildcard
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "*.apps"}}'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.8"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: apex
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'builtin.example, default.example, template.example, encrypted.example'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.9"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: long
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'lllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllll.default.example, bücher.default.example, bücher.builtin.example'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.10"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: two-readings
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'team.bare.example, a-team.bare.example'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.11"}]}}
---
# Names for each endpoint, SRV records and availability zones.
apiVersion: v1
kind: Service
metadata:
  name: db
  namespace: shop
  annotations: {zonesmith.dev/hostname: 'db.builtin.example, db.default.example', zonesmith.dev/topology: zone}
spec: {clusterIP: None, ports: [{name: sql, port: 5432}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: db, namespace: shop, labels: {kubernetes.io/service-name: db}}
addressType: IPv4
ports: [{name: sql, port: 5432}]
endpoints:
- {addresses: [10.1.0.1], hostname: db-0, nodeName: n1, zone: east-a, conditions: {ready: true}}
- {addresses: [10.2.0.1], hostname: db-1, nodeName: a-n2, zone: east-b, conditions: {ready: true}}
---
# One name with another holder in each view, and one that is in both.
apiVersion: v1
kind: Service
metadata:
  name: outside
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'split.views.builtin.example'
    zonesmith.dev/view: "default"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.12"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: inside
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'split.views.builtin.example'
    zonesmith.dev/view: "internal"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "10.0.0.12"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: both
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'both.views.builtin.example'
    zonesmith.dev/view: "default,internal"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.13"}]}}
---
# The holders of the names that members.yaml and peer.yaml join.
apiVersion: v1
kind: Service
metadata:
  name: equal
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "equal"}}'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.20"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: pool
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "pool"}}'
    zonesmith.dev/shared: "true"
    zonesmith.dev/ttl: "120"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.21"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: families
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "families"}}'
    zonesmith.dev/shared: "true"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.23"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: mixed
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "typed" "mixed"}}'
    zonesmith.dev/shared: "true"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.24"}]}}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: text-first, namespace: shop, annotations: {zonesmith.dev/shared: "true"}}
spec:
  hostnames: [{{template "names" "text-first"}}]
  records:
  - {type: TXT, values: [of the holder]}
---
apiVersion: v1
kind: Service
metadata:
  name: host
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "guests"}}, {{template "typed" "guest-types"}}'
    zonesmith.dev/shared: "true"
    zonesmith.dev/shared-with: "blog"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.26"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: equal-host
  namespace: shop
  annotations:
    zonesmith.dev/hostname: '{{template "names" "equal-guest"}}'
    zonesmith.dev/shared-with: "blog"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.28"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: merged
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'merged.prefix.example'
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.29"}]}}
---
apiVersion: v1
kind: Service
metadata:
  name: clusters
  namespace: shop
  annotations:
    zonesmith.dev/hostname: 'clusters.default.example'
    zonesmith.dev/shared: "true"
spec: {type: LoadBalancer, ports: [{port: 80}]}
status: {loadBalancer: {ingress: [{ip: "192.0.2.31"}, {ip: "2001:db8::31"}]}}
