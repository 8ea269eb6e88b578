# Health checks for Flux 2.5 and later. Copy wait and healthCheckExprs into the
# Kustomization that applies these kinds. A HelmRelease takes the same healthCheckExprs.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {namespace: flux-system, name: dns}
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./dns
  prune: true
  wait: true
  healthCheckExprs:
  - apiVersion: zonesmith.dev/v1alpha1
    kind: DNSZone
    current: &current >-
      has(status.conditions) &&
      status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'True')
    failed: &failed >-
      has(status.conditions) &&
      status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'False' && !(c.reason in ['DNSRecordPending', 'NameServerPending', 'ServiceTerminating']))
  - {apiVersion: zonesmith.dev/v1alpha1, kind: DNSName, current: *current, failed: *failed}
  - {apiVersion: zonesmith.dev/v1alpha1, kind: ServiceExposure, current: *current, failed: *failed}
  - {apiVersion: zonesmith.dev/v1alpha1, kind: DNSSource, current: *current, failed: *failed}
