apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 08a22590c88dcd581028580fc540a7bc2716c1d3
  namespace: zonesmith-system
spec:
  domain: builtin.example
  name: gone.views.builtin.example
  serial: 46
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 0ed32feffd15ba04df168804b60c3ce68f641ca1
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: db
    namespace: shop
  name: db-0.db.builtin.example
  serial: 5
  sets:
  - targets:
    - value: 10.1.0.1
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 12979f341e2e095929d529626c9f83cbe5d3ae79
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: mixed
    namespace: shop
  name: mixed.builtin.example
  serial: 36
  sets:
  - targets:
    - value: 192.0.2.24
    ttl: 300
    type: A
  - targets:
    - value: 10 mx.example.net.
    ttl: 300
    type: MX
  - targets:
    - value: '"of a member"'
    ttl: 300
    type: TXT
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 19f96119e64db61dbf2b585a44a1711c67dc5cbb
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Pod
    name: worker
    namespace: shop
  name: pod.builtin.example
  serial: 29
  sets:
  - targets:
    - availabilityZone: east-a
      value: 10.1.0.6
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 216c7f8c0995345c76d909aacd18bafec89b2121
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: db
    namespace: shop
  name: east-b.db.builtin.example
  serial: 10
  sets:
  - targets:
    - value: 10.2.0.1
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 26e9eab165677a79738244ed1fc980733bb4338f
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: db
    namespace: shop
  name: east-a.db.builtin.example
  serial: 9
  sets:
  - targets:
    - value: 10.1.0.1
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 2b4da90b8db316e7563b80cc288717893f5e6412
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: db
    namespace: shop
  name: db-1.db.builtin.example
  serial: 6
  sets:
  - targets:
    - value: 10.2.0.1
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 350fbc1244bb58229e15c22134c2ef53816e1d37
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: both
    namespace: shop
  name: both.views.builtin.example
  serial: 3
  sets:
  - targets:
    - value: 192.0.2.13
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 36b29bbcb7aaf6523611272689b5819ba2adaeae
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: host
    namespace: shop
  name: guests.builtin.example
  serial: 42
  sets:
  - targets:
    - value: 192.0.2.26
    - value: 192.0.2.27
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 373061e96958cdfd2a9e1b36c4095b6d1d5fefba
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: GRPCRoute
    name: grpcroute
    namespace: shop
  name: grpcroute.builtin.example
  serial: 11
  sets:
  - targets:
    - value: 192.0.2.3
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 3963f8d691efb53a3a9a899b293d0a420f5871e0
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: long
    namespace: shop
  name: xn--bcher-kva.builtin.example
  serial: 16
  sets:
  - targets:
    - value: 192.0.2.10
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: aa4fa67e71b40b3117af5e622a081d0b0cfff80d
  name: 3cd072e42a97da0fcbbcc09de4b80de86aa3d8d5
  namespace: zonesmith-system
spec:
  domain: builtin.example
  name: gone.views.builtin.example
  serial: 4
  view: internal
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 44585978c6bdafb20dc13e024906a87f05c14a44
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: db
    namespace: shop
  name: _sql._tcp.db.builtin.example
  serial: 1
  sets:
  - targets:
    - value: 0 50 5432 db-0.db.builtin.example.
    - value: 0 50 5432 db-1.db.builtin.example.
    ttl: 300
    type: SRV
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 4a0c7178e9810900d8594d5b33c97bd55f1f7fe2
  namespace: zonesmith-system
spec:
  domain: builtin.example
  head:
    baseSerial: 1798527376
    challenges:
    - expires: "2026-12-29T07:56:26Z"
      key: acme
      name: _acme-challenge.builtin.example
      ttl: 60
      value: '"token"'
    glue:
    - addresses:
      - 192.0.2.53
      - 2001:db8::53
      name: ns1.builtin.example
    nameServerTTL: 3600
    nameServers:
    - ns1.builtin.example
    - ns2.example.net
    names: 35
    namesSerial: 46
    soa:
      expire: 604800
      mailbox: dns@example.net
      negativeTTL: 30
      refresh: 1800
      retry: 300
  name: builtin.example
  serial: 1798527377
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 5158b4641e4036cae20fb4cfe8d73c1cc6bb32f2
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: equal
    namespace: shop
  name: equal.builtin.example
  serial: 23
  sets:
  - targets:
    - value: 192.0.2.20
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 51ab441734c58bf6ca8666590f3ccacd8c961913
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: DNSName
    name: delegation
    namespace: shop
  name: child.builtin.example
  serial: 20
  sets:
  - targets:
    - value: ns1.example.net.
    - value: ns2.example.net.
    ttl: 300
    type: NS
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 58f2be8db9bf38af93b98f97fc9fa346d45d2ce8
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: outside
    namespace: shop
  name: split.views.builtin.example
  serial: 14
  sets:
  - targets:
    - value: 192.0.2.12
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 627d26e39637c1cfe97486170587329d6efa7438
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Ingress
    name: web
    namespace: shop
  name: ingress.builtin.example
  serial: 13
  sets:
  - targets:
    - value: lb.example.net.
    ttl: 300
    type: CNAME
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 65f22892d4d1cf76d9f87f0969205ceccc316e56
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: families
    namespace: shop
  name: families.builtin.example
  serial: 40
  sets:
  - targets:
    - value: 192.0.2.23
    ttl: 300
    type: A
  - targets:
    - value: 2001:db8::23
    ttl: 300
    type: AAAA
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 692893d38b88d94afe2e03155d1541e39b93138e
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: web
    namespace: shop
  name: service.builtin.example
  serial: 31
  sets:
  - targets:
    - value: 192.0.2.1
    - value: 192.0.2.2
    ttl: 60
    type: A
  - targets:
    - value: 2001:db8::1
    ttl: 60
    type: AAAA
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 6a855eedb3335ad2d0a497d67a3d50f0f1a2d152
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: wildcard
    namespace: shop
  name: '*.apps.builtin.example'
  serial: 18
  sets:
  - targets:
    - value: 192.0.2.8
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 7ef9396df29a9e41ef3ae988c09c7a5b48206069
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: host
    namespace: shop
  name: guest-types.builtin.example
  serial: 37
  sets:
  - targets:
    - value: 192.0.2.26
    ttl: 300
    type: A
  - targets:
    - value: '"of a guest"'
    ttl: 300
    type: TXT
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 805c7fb72959a41c41a3bdd24589079ea3251f63
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: DNSName
    name: underscore
    namespace: shop
  name: _dmarc.dnsname.builtin.example
  serial: 19
  sets:
  - targets:
    - value: '"v=DMARC1; p=reject"'
    ttl: 300
    type: TXT
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 82ec1ad13b74caf4081bcd0663b009b29d64f6f4
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Gateway
    name: edge
    namespace: shop
  name: gateway.builtin.example
  serial: 25
  sets:
  - targets:
    - value: 192.0.2.3
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 86e43e9ea1f88b7484a88a98796c0fb1f448f2a5
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Node
    name: n1
  name: node.builtin.example
  serial: 2
  sets:
  - targets:
    - availabilityZone: east-a
      value: 192.0.2.5
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: aa4fa67e71b40b3117af5e622a081d0b0cfff80d
  name: 8e03a74232fea8acf99f9711d7572f94a03a1112
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: both
    namespace: shop
  name: both.views.builtin.example
  serial: 1
  sets:
  - targets:
    - value: 192.0.2.13
    ttl: 300
    type: A
  view: internal
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 8f0bdb33af9dff5e5053937ea876eaad457df30f
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: DNSName
    name: types
    namespace: shop
  name: types.builtin.example
  serial: 34
  sets:
  - targets:
    - value: 0 issue "ca.example.net"
    ttl: 300
    type: CAA
  - targets:
    - value: 1 . alpn="h2,h3"
    ttl: 300
    type: HTTPS
  - targets:
    - value: 10 mx1.example.net.
    - value: 20 mx2.example.net.
    ttl: 300
    type: MX
  - targets:
    - value: host.example.net.
    ttl: 300
    type: PTR
  - targets:
    - value: 0 5 443 host.example.net.
    ttl: 300
    type: SRV
  - targets:
    - value: 1 host.example.net. port="8443"
    ttl: 300
    type: SVCB
  - targets:
    - value: '"longlonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglonglon"
        "glonglonglonglonglonglong"'
    - value: '"v=spf1 -all"'
    - value: '"with \"quotes\", a \\ and \195\169"'
    ttl: 300
    type: TXT
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: 92928dca8b222f8c457d67c7402c98bb721db7e4
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: equal-host
    namespace: shop
  name: equal-guest.builtin.example
  serial: 22
  sets:
  - targets:
    - value: 192.0.2.28
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: a5461963a795f48c726c89c8244e1c5414d5a2cc
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: DNSName
    name: text-first
    namespace: shop
  name: text-first.builtin.example
  serial: 41
  sets:
  - targets:
    - value: 192.0.2.25
    ttl: 300
    type: A
  - targets:
    - value: '"of the holder"'
    ttl: 300
    type: TXT
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: a75afe40723defb5846bf0dddf8daec5aed55441
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: db
    namespace: shop
  name: db.builtin.example
  serial: 7
  sets:
  - targets:
    - availabilityZone: east-a
      value: 10.1.0.1
    - availabilityZone: east-b
      value: 10.2.0.1
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: b84f81ad02cfc72f117f72acd9fec9208fbf357e
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Node
    name: n1
  name: nodes.builtin.example
  serial: 38
  sets:
  - targets:
    - availabilityZone: east-a
      value: 192.0.2.5
    - availabilityZone: east-b
      value: 192.0.2.6
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: c8b38bd34d2f0f1a86200cebf87b7a0a5e561806
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: pool
    namespace: shop
  name: pool.builtin.example
  serial: 39
  sets:
  - targets:
    - value: 192.0.2.21
    - value: 192.0.2.22
    ttl: 120
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: c8dedfaba3d6ac1d3539b0694a32dcc590c03433
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: apex
    namespace: shop
  name: builtin.example
  serial: 17
  sets:
  - targets:
    - value: 192.0.2.9
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: d6556ae689018541f04455ecee818059bcb0753c
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: UDPRoute
    name: udproute
    namespace: shop
  name: udproute.builtin.example
  serial: 35
  sets:
  - targets:
    - value: 192.0.2.3
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: dc6a28f806258daba7872e71342db97504552699
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: HTTPRoute
    name: httproute
    namespace: shop
  name: httproute.builtin.example
  serial: 12
  sets:
  - targets:
    - value: 192.0.2.3
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: e0362fb29d427260be1143d79c0c5fe2e160061e
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: TLSRoute
    name: tlsroute
    namespace: shop
  name: tlsroute.builtin.example
  serial: 15
  sets:
  - targets:
    - value: 192.0.2.3
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: e2de6135be84662b62c468341cabe3fa9330d642
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: DNSName
    name: address
    namespace: shop
  name: dnsname.builtin.example
  serial: 21
  sets:
  - targets:
    - value: 192.0.2.7
    ttl: 300
    type: A
  - targets:
    - value: '"beside an address"'
    ttl: 300
    type: TXT
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: aa4fa67e71b40b3117af5e622a081d0b0cfff80d
  name: eab319095ce3b43227e6975b3bbe987518c0dde7
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: Service
    name: inside
    namespace: shop
  name: split.views.builtin.example
  serial: 2
  sets:
  - targets:
    - value: 10.0.0.12
    ttl: 300
    type: A
  view: internal
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: f2a998a3c3c0a161fb8831b19c7849d8f61393fe
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: TCPRoute
    name: tcproute
    namespace: shop
  name: tcproute.builtin.example
  serial: 32
  sets:
  - targets:
    - value: 192.0.2.3
    ttl: 300
    type: A
  view: default
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  labels:
    zonesmith.dev/zone: 98ea7b87a206cef8e340bcadaf1d15da104b01dc
  name: fc2f6c23af662896f2ae1f7acff4f6027408426c
  namespace: zonesmith-system
spec:
  domain: builtin.example
  holder:
    kind: DNSEndpoint
    name: endpoints
    namespace: shop
  name: dnsendpoint.builtin.example
  serial: 8
  sets:
  - targets:
    - value: 192.0.2.4
    ttl: 180
    type: A
  view: default
