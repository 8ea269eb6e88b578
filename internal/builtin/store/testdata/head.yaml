# A head as it is in users' clusters, beside the DNSRecords of stored.yaml. Every
# later release must read it.
apiVersion: zonesmith.dev/v1alpha1
kind: DNSRecord
metadata:
  name: 2db727d9380c122d6c1764cd1b7afd3db5ce7569
  labels:
    zonesmith.dev/zone: e9f6f6c8034f6898328a48e66739669a171d11a9
spec:
  domain: example.com
  view: ""
  name: example.com
  serial: 1000
  head:
    nameServers: [ns1.example.com, ns2.example.net]
    glue:
    - {name: ns1.example.com, addresses: [192.0.2.53, "2001:db8::53"]}
    nameServerTTL: 3600
    soa: {mailbox: dns.team@example.net, refresh: 900, negativeTTL: 30}
    challenges:
    - {name: _acme-challenge.web.example.com, value: '"token"', ttl: 60, key: acme, expires: "2999-01-01T00:00:00Z"}
    baseSerial: 1000
    names: 1
    namesSerial: 3
