# The image that you pushed or loaded, with its tag or digest. None is published, so
# there is no default: see docs/start/install.md.
image: ""
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# The spec of each DNSZone, by its name. A zone outlives its entry here, and the release.
zones: {}
#  example:
#    domain: example.com
#    allow:
#    - namespaces: [shop]

# More flags for `zonesmith run`, such as --owner-id=prod. The permissions follow them,
# and the grace period follows --dns-drain.
args: []

# The kinds of your DNSSources, each as PLURAL.GROUP. Zonesmith may list and watch them.
sourceResources: []
# - routes.serving.knative.dev

# One replica writes, and all answer DNS. Two or more get a disruption budget.
replicas: 2

serviceAccount:
  # For a cloud's workload identity.
  annotations: {}

# The built-in name server. Turn it off if every zone has another backend.
dns:
  enabled: true
  service:
    # LoadBalancer and NodePort keep the client's address, which views go by.
    type: ClusterIP
    # The Nodes' port for both UDP and TCP. With 0, one is picked.
    nodePort: 0
    # TCP gets a Service of its own, for a load balancer that does not mix protocols.
    split: false
    annotations: {}
    # More of the Service's spec, such as clusterIP or loadBalancerSourceRanges.
    spec: {}

# Whether ServiceExposures work. For them Zonesmith may write Services in every namespace.
exposures:
  enabled: true

# An answer at `kubectl apply` to a name outside the namespace's grant: see docs/guides/admission.md.
admission:
  # Off, Warn or Deny. The last two need Kubernetes 1.30.
  mode: "Off"
  # A label selector for the namespaces that are judged. The default is all.
  namespaceSelector: {}

# An ExternalDNS provider to run beside Zonesmith, for zones with `backend: {webhook: {}}`.
# It is on if it has an image. A replica is ready only while its sidecar runs: see docs/backends/webhook.md.
webhook:
  image: ""
  command: []
  args: []
  env: []
  envFrom: []
  volumeMounts: []
  resources:
    requests: {cpu: 10m, memory: 32Mi}
  # Laid over the restricted profile. Set runAsUser to null where the cluster assigns one.
  securityContext:
    runAsUser: 65532

# More containers to run beside Zonesmith, each laid over the restricted profile.
sidecars: []

# As in a Pod. Memory grows with the cluster, so it has no default limit.
resources:
  requests: {cpu: 100m, memory: 128Mi}
env: []
envFrom: []
volumes: []
volumeMounts: []
podAnnotations: {}
podLabels: {}
# Laid over the restricted profile, as for fsGroup or runAsUser.
podSecurityContext: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# If empty, replicas prefer different Nodes and availability zones.
topologySpreadConstraints: []

# zonesmith-nodes, which gives Nodes their topology and addresses from the clouds.
nodes:
  enabled: false
  # Its configuration file: see docs/guides/topology.md. The permissions follow it.
  config: {}
  args: []
  replicas: 2
  serviceAccount:
    annotations: {}
  # The Pod network may be waiting for the Nodes that this initializes. Only the
  # privileged Pod Security profile allows the host's; without it, restricted is met.
  hostNetwork: true
  # A direct address of the API server, where its Service does not work yet.
  apiServer:
    host: ""
    port: 443
  metricsPort: 7981
  healthPort: 7982
  resources:
    requests: {cpu: 50m, memory: 64Mi}
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  podSecurityContext: {}
  priorityClassName: system-cluster-critical
  nodeSelector: {}
  # Beside those for the taints of a new or stopped Node and of the control plane.
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []

# The first two need the Prometheus Operator. The labels are for whoever selects them.
monitoring:
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

crds:
  # Whether `helm upgrade` keeps the CRDs current. Turn it off if something else does.
  upgrade: true
