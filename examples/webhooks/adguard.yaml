# Chart values for AdGuard Home, through external-dns-provider-adguard. See docs/backends/webhook.md.
#
#   kubectl -n zonesmith-system create secret generic adguard --from-literal=user=USER --from-literal=password=PASSWORD
webhook:
  image: ghcr.io/muhlba91/external-dns-provider-adguard:v11.1.3
  env:
  - {name: ADGUARD_URL, value: "http://192.0.2.3"}
  - name: ADGUARD_USER
    valueFrom: {secretKeyRef: {name: adguard, key: user}}
  - name: ADGUARD_PASSWORD
    valueFrom: {secretKeyRef: {name: adguard, key: password}}
  - {name: DOMAIN_FILTER, value: home.example.com}
zones:
  home:
    domain: home.example.com
    allow:
    - namespaces: [default]
    backend:
      webhook:
        # The provider copies each value into a filtering rule as it is.
        text: Plain
        extraRecordTypes: [MX, SRV]
