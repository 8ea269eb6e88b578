# DNSRecords as they are in users' clusters. Every later release must read them:
# add to this file, but never change what is in it.
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  name: 9f131d03d2e099f72ad57c555aefe2a183f546dc
  labels:
    zonesmith.dev/zone: e9f6f6c8034f6898328a48e66739669a171d11a9
spec:
  domain: example.com
  view: ""
  name: "web.example.com"
  serial: 1
  holder: {kind: Service, namespace: shop, name: web}
  sets:
  - type: A
    ttl: 60
    targets:
    - {value: 192.0.2.1, availabilityZone: eu-west-1a}
    - {value: 192.0.2.2}
  - type: TXT
    ttl: 0
    targets:
    - value: '"say \"hello\"" "twice"'
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  name: 63039201ca89e697ecb3a038b7a2cbfd5257b2e0
  labels:
    zonesmith.dev/zone: e9f6f6c8034f6898328a48e66739669a171d11a9
spec:
  domain: example.com
  view: ""
  name: "gone.example.com"
  serial: 3
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  name: ab4dd48dff5ec191eb5d9a16f6f7978c13710823
  labels:
    zonesmith.dev/zone: a98d951a3d1a403f5dc5fba7627d54a37a0b2a99
spec:
  domain: example.com
  view: "internal"
  name: "*.example.com"
  serial: 1
  holder: {kind: Node, name: worker-1}
  sets:
  - type: CNAME
    ttl: 60
    targets:
    - value: lb.example.net.
