# Zonesmith's chart, from a copy of its repository.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {namespace: zonesmith-system, name: zonesmith}
spec:
  interval: 10m
  chart:
    spec:
      chart: charts/zonesmith
      sourceRef: {kind: GitRepository, name: zonesmith}
      # Between releases the chart keeps its version, and its CRDs and rights must follow the image.
      reconcileStrategy: Revision
  values:
    image: registry.example.com/zonesmith:v1
