- display_name: dnsendpoint.nsx.example
  id: zs-dnsendpoint_nsx_example-a-251a3d8da3c89e2631428a1b70f6f3f7
  record_name: dnsendpoint
  record_type: A
  record_values:
  - 192.0.2.4
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: DNSEndpoint
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: endpoints
  ttl: 180
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: dnsname.nsx.example
  id: zs-dnsname_nsx_example-a-8df7f0db13b120e4904a0880442a0b33
  record_name: dnsname
  record_type: A
  record_values:
  - 192.0.2.7
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: DNSName
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: address
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: dnsname.nsx.example
  id: zs-dnsname_nsx_example-txt-21aba06d171c96424272adb5aecf3ab1
  record_name: dnsname
  record_type: TXT
  record_values:
  - beside an address
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: DNSName
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: address
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: equal-guest.nsx.example
  id: zs-equal-guest_nsx_example-a-4bd7d2018af6fb29c7595d6ea9ee9acd
  record_name: equal-guest
  record_type: A
  record_values:
  - 192.0.2.28
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: equal-host
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: equal.nsx.example
  id: zs-equal_nsx_example-a-a01abf637cd1556da5e986f8c28b96f1
  record_name: equal
  record_type: A
  record_values:
  - 192.0.2.20
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: equal
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: families.nsx.example
  id: zs-families_nsx_example-a-8e24f0dd5be42847439fe9ab1d2b3c01
  record_name: families
  record_type: A
  record_values:
  - 192.0.2.23
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: families
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: families.nsx.example
  id: zs-families_nsx_example-aaaa-696d79c2e0250a4cbfabb4ef518e1342
  record_name: families
  record_type: AAAA
  record_values:
  - 2001:db8::23
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: families
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: gateway.nsx.example
  id: zs-gateway_nsx_example-a-5e7ad2ff3e294dd987ddcfe9f03062df
  record_name: gateway
  record_type: A
  record_values:
  - 192.0.2.3
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Gateway
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: edge
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: grpcroute.nsx.example
  id: zs-grpcroute_nsx_example-a-c39265cf4d18fab792dcd4baf938113c
  record_name: grpcroute
  record_type: A
  record_values:
  - 192.0.2.3
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: GRPCRoute
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: grpcroute
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: guests.nsx.example
  id: zs-guests_nsx_example-a-219bc6a134cc2c235a7e29b1aed7d18b
  record_name: guests
  record_type: A
  record_values:
  - 192.0.2.26
  - 192.0.2.27
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: host
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: httproute.nsx.example
  id: zs-httproute_nsx_example-a-0bd492c6205c0aa0dfcae1de684b818b
  record_name: httproute
  record_type: A
  record_values:
  - 192.0.2.3
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: HTTPRoute
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: httproute
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: ingress.nsx.example
  id: zs-ingress_nsx_example-cname-d4b1933fb06ab52b359e2320dc0b338d
  record_name: ingress
  record_type: CNAME
  record_values:
  - lb.example.net.
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Ingress
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: web
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: node.nsx.example
  id: zs-node_nsx_example-a-a2cd2709807e56a04ff289b8170afa49
  record_name: node
  record_type: A
  record_values:
  - 192.0.2.5
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Node
  - scope: zonesmith/holder_name
    tag: n1
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: pod.nsx.example
  id: zs-pod_nsx_example-a-4e31ffea328ad8532ac276f53f9ffadb
  record_name: pod
  record_type: A
  record_values:
  - 10.1.0.6
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Pod
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: worker
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: pool.nsx.example
  id: zs-pool_nsx_example-a-6a41d14ba953c953263a5ae333656ec0
  record_name: pool
  record_type: A
  record_values:
  - 192.0.2.21
  - 192.0.2.22
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: pool
  ttl: 120
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: service.nsx.example
  id: zs-service_nsx_example-a-003a10b38a94f7eb65b6eb2c1e5e95bd
  record_name: service
  record_type: A
  record_values:
  - 192.0.2.1
  - 192.0.2.2
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: web
  ttl: 60
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: service.nsx.example
  id: zs-service_nsx_example-aaaa-04b04d8dfba5d16294406ab52376f03e
  record_name: service
  record_type: AAAA
  record_values:
  - 2001:db8::1
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: web
  ttl: 60
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: tcproute.nsx.example
  id: zs-tcproute_nsx_example-a-455d868015cd2b312dfba956be9863ee
  record_name: tcproute
  record_type: A
  record_values:
  - 192.0.2.3
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: TCPRoute
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: tcproute
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: text-first.nsx.example
  id: zs-text-first_nsx_example-a-00b627d3237d9b8e2efa355e0750f815
  record_name: text-first
  record_type: A
  record_values:
  - 192.0.2.25
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: DNSName
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: text-first
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: text-first.nsx.example
  id: zs-text-first_nsx_example-txt-e7d89b62058555841cf62a0b44ecc60b
  record_name: text-first
  record_type: TXT
  record_values:
  - of the holder
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: DNSName
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: text-first
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: tlsroute.nsx.example
  id: zs-tlsroute_nsx_example-a-8a2915ddcbf37d3d4698351e1514d814
  record_name: tlsroute
  record_type: A
  record_values:
  - 192.0.2.3
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: TLSRoute
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: tlsroute
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: udproute.nsx.example
  id: zs-udproute_nsx_example-a-9921127f6ebc9db74a6b6773e6b38708
  record_name: udproute
  record_type: A
  record_values:
  - 192.0.2.3
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: UDPRoute
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: udproute
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
- display_name: '*.apps.nsx.example'
  id: zs-wildcard_apps_nsx_example-a-e6858da4f081e700d0e8fe370f437f15
  record_name: '*.apps'
  record_type: A
  record_values:
  - 192.0.2.8
  tags:
  - scope: zonesmith/owner
    tag: east
  - scope: zonesmith/holder_kind
    tag: Service
  - scope: zonesmith/holder_namespace
    tag: shop
  - scope: zonesmith/holder_name
    tag: wildcard
  ttl: 300
  zone_path: /orgs/default/projects/p/dns-services/default/zones/z
