# Chart values for a UniFi gateway, through external-dns-unifi-webhook. See docs/backends/webhook.md.
#
#   kubectl -n zonesmith-system create secret generic unifi --from-literal=api-key=KEY
webhook:
  image: ghcr.io/kashalls/external-dns-unifi-webhook:v0.8.2
  env:
  - {name: UNIFI_HOST, value: "https://192.0.2.1"}
  # The provider's default. Set it to "false" if the gateway has a publicly trusted certificate.
  - {name: UNIFI_SKIP_TLS_VERIFY, value: "true"}
  - name: UNIFI_API_KEY
    valueFrom: {secretKeyRef: {name: unifi, key: api-key}}
  - {name: DOMAIN_FILTER, value: home.example.com}
zones:
  home:
    domain: home.example.com
    allow:
    - namespaces: [default]
    backend: {webhook: {}}
