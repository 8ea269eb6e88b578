{{define "BIND's zones"}}default.example bare.example prefix.example template.example suffix.example encrypted.example{{end}}

{{/* One name in each zone that stores every record type, and then in NSX too. */}}
{{define "typed"}}{{.}}.builtin.example, {{.}}.default.example, {{.}}.bare.example, {{.}}.prefix.example, {{.}}.template.example, {{.}}.suffix.example, {{.}}.encrypted.example{{end}}
{{define "names"}}{{template "typed" .}}, {{.}}.nsx.example{{end}}

{{define "allow"}}[{namespaces: [shop, blog], nodes: true, wildcards: true, apex: true, recordTypes: [A, AAAA, CAA, CNAME, HTTPS, MX, NS, PTR, SRV, SVCB, TXT]}]{{end}}
{{define "bind"}}{rfc2136: {servers: ["{{.BIND}}"], tsig: {keyName: zonesmith, secretRef: {name: tsig}}}}{{end}}

{{define "every cluster"}}
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Secret
metadata: {name: tsig, namespace: zonesmith-system}
stringData: {secret: "{{.TSIGSecret}}"}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: default}
spec:
  domain: default.example
  allow: {{template "allow"}}
  backend: {{template "bind" .}}
{{end}}

{{template "every cluster" .}}
---
apiVersion: v1
kind: Namespace
metadata: {name: blog}
---
apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: zonesmith-system}
stringData: {challenges: "{{.ChallengeSecret}}", markers: 0123456789abcdef0123456789abcdef}
---
apiVersion: v1
kind: Secret
metadata: {name: nsx, namespace: zonesmith-system}
data: {ca.crt: "{{.NSXCA}}"}
stringData: {token: "{{.NSXToken}}"}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: builtin}
spec:
  domain: builtin.example
  allow: {{template "allow"}}
  backend:
    builtin:
      nameServers: [ns1.builtin.example, ns2.example.net]
      glue: [{name: ns1.builtin.example, addresses: [192.0.2.53, "2001:db8::53"]}]
      nameServerTTL: 3600
      soa: {mailbox: dns@example.net, refresh: 1800, retry: 300, expire: 604800, negativeTTL: 30}
      nearAnswers: {}
      secondaries: [{clientCIDRs: [127.0.0.1/32]}]
      challengeKeys:
      - tsig: {keyName: {{.ChallengeKey}}, secretRef: {name: keys, key: challenges}}
        subdomains: [builtin.example]
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: builtin-internal}
spec:
  domain: builtin.example
  view: internal
  allow: [{namespaces: [shop], subdomains: [views.builtin.example]}]
  backend: {builtin: {clientCIDRs: [10.0.0.0/8]}}
---
# ExternalDNS's default naming.
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: bare}
spec:
  domain: bare.example
  allow: {{template "allow"}}
  backend: {{template "bind" .}}
  markers: {prefix: ""}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: prefix}
spec:
  domain: prefix.example
  allow: {{template "allow"}}
  backend: {{template "bind" .}}
  markers: {prefix: txt., wildcardReplacement: any, ownerID: stated}
  merge: Always
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: template}
spec:
  domain: template.example
  allow: {{template "allow"}}
  backend: {{template "bind" .}}
  markers: {prefix: "owner-%{record_type}.", wildcardReplacement: any}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: suffix}
spec:
  domain: suffix.example
  allow: {{template "allow"}}
  backend: {{template "bind" .}}
  markers: {suffix: -txt, wildcardReplacement: any}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: encrypted}
spec:
  domain: encrypted.example
  allow: {{template "allow"}}
  backend: {{template "bind" .}}
  markers: {encryptionKeyRef: {name: keys, key: markers}}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: nsx}
spec:
  domain: nsx.example
  allow: {{template "allow"}}
  backend:
    nsx: {managers: ["{{.NSX}}"], zonePath: {{.NSXZonePath}}, credentialsSecretRef: {name: nsx}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dnsendpoints.externaldns.k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, for tests"}
spec:
  group: externaldns.k8s.io
  names: {kind: DNSEndpoint, plural: dnsendpoints}
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
