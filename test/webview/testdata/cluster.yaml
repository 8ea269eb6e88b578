# A cluster with a little of everything. The test adds what must come later than this.
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: public}
spec:
  domain: example.com
  allow:
  - {namespaces: [shop], maxNames: 8, recordTypes: [A, AAAA, CNAME, TXT]}
  - {namespaces: [blog], subdomains: [blog.example.com, www.example.com], wildcards: true}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: internal}
spec:
  domain: corp.example
  allow: [{namespaces: [payments, shop], subdomains: ["{namespace}.corp.example"]}]
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: staging}
spec:
  domain: staging.example.net
  allow: [{namespaces: [preview]}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: blog}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: payments}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: preview}}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: storefront, annotations: {zonesmith.dev/hostname: "www.example.com", zonesmith.dev/target: "192.0.2.10"}}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: api, annotations: {zonesmith.dev/hostname: "api.example.com, api.shop.corp.example", zonesmith.dev/target: "192.0.2.11,2001:db8::11"}}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: checkout, annotations: {zonesmith.dev/hostname: "checkout.example.com"}}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: blog, name: ghost, annotations: {zonesmith.dev/hostname: "blog.example.com, *.blog.example.com", zonesmith.dev/target: "192.0.2.20"}}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: payments, name: ledger, annotations: {zonesmith.dev/hostname: "ledger.payments.corp.example", zonesmith.dev/target: "198.51.100.7"}}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: payments, name: gateway, annotations: {zonesmith.dev/hostname: "pay.example.com", zonesmith.dev/target: "198.51.100.8"}}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {namespace: shop, name: assets}
spec: {hostnames: [cdn.example.com], records: [{type: CNAME, values: [shop.cdn.example.org]}]}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {namespace: preview, name: branches}
spec:
  hostnames: [pr-411.staging.example.net, pr-412.staging.example.net, pr-415.staging.example.net]
  records: [{type: A, values: [203.0.113.5]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: blog, name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: tenant}]
