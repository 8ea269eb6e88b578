# Chart values for Pi-hole 6, through ExternalDNS's own provider. See docs/backends/webhook.md.
#
#   kubectl -n zonesmith-system create secret generic pihole --from-literal=password=PASSWORD
webhook:
  image: registry.k8s.io/external-dns/external-dns:v0.22.0
  args:
  - --webhook-server
  - --provider=pihole
  - --pihole-server=http://192.0.2.2
  - --domain-filter=home.example.com
  - --webhook-provider-write-timeout=1m
  # ExternalDNS requires these two flags, though a webhook server uses neither.
  - --source=empty
  - --policy=sync
  env:
  - name: EXTERNAL_DNS_PIHOLE_PASSWORD
    valueFrom: {secretKeyRef: {name: pihole, key: password}}
zones:
  home:
    domain: home.example.com
    allow:
    - namespaces: [default]
    # Pi-hole has no TXT records.
    markers: {store: Cluster}
    backend:
      webhook:
        text: None
        # The provider ignores a change of TTL, and removes a CNAME only by the TTL that it has stored.
        readBack: true
