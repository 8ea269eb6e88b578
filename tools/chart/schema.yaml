# The chart's values.schema.json is made from this. Every object with properties is
# closed to other keys, and the definition "zone" is the spec in the DNSZone CRD.
$schema: http://json-schema.org/draft-07/schema#
type: object
required: [replicas, imagePullPolicy, serviceAccount, dns, exposures, webhook, nodes, monitoring, crds]
properties:
  image: &image {type: string, pattern: '^\S*$'}
  imagePullPolicy: {enum: [Always, IfNotPresent, Never]}
  imagePullSecrets:
    type: array
    items: {type: object, required: [name], properties: {name: {type: string}}}
  zones:
    type: object
    propertyNames: {pattern: '^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$'}
    additionalProperties: {$ref: '#/definitions/zone'}
  dns:
    type: object
    required: [enabled, service]
    properties:
      enabled: &boolean {type: boolean}
      service:
        type: object
        required: [type]
        properties:
          type: {enum: [ClusterIP, NodePort, LoadBalancer]}
          split: *boolean
          nodePort: {type: integer, minimum: 0, maximum: 65535}
          annotations: &labels {$ref: '#/definitions/labels'}
          spec:
            type: object
            properties:
              allocateLoadBalancerNodePorts: *boolean
              clusterIP: &string {type: string}
              clusterIPs: &strings {type: array, items: *string}
              externalIPs: *strings
              externalTrafficPolicy: {enum: [Local, Cluster]}
              healthCheckNodePort: &port {type: integer, minimum: 1, maximum: 65535}
              internalTrafficPolicy: {enum: [Local, Cluster]}
              ipFamilies: {type: array, items: {enum: [IPv4, IPv6]}}
              ipFamilyPolicy: {enum: [SingleStack, PreferDualStack, RequireDualStack]}
              loadBalancerClass: *string
              loadBalancerIP: *string
              loadBalancerSourceRanges: *strings
              trafficDistribution: *string
  sourceResources:
    type: array
    items: {type: string, pattern: '^[a-z0-9]+(\.[-a-z0-9]+)*$'}
  admission:
    type: object
    properties:
      # YAML reads an unquoted Off as false.
      mode: {type: [string, boolean], pattern: '^(Off|Warn|Deny)$'}
      namespaceSelector: {type: object, properties: {matchLabels: *labels, matchExpressions: {type: array, items: {type: object}}}}
  exposures: {type: object, properties: {enabled: *boolean}}
  webhook:
    type: object
    properties:
      image: *image
      command: *strings
      args: *strings
      env: &env {$ref: '#/definitions/env'}
      envFrom: &objects {type: array, items: {type: object}}
      volumeMounts: *objects
      resources: &resources {$ref: '#/definitions/resources'}
      securityContext: {type: object}
  sidecars: *objects
  <<: &program
    args: *strings
    replicas: {type: integer, minimum: 0, maximum: 1000}
    serviceAccount: {type: object, properties: {annotations: *labels}}
    resources: *resources
    env: *env
    envFrom: *objects
    volumes: *objects
    volumeMounts: *objects
    podAnnotations: *labels
    podLabels: *labels
    podSecurityContext: {type: object}
    priorityClassName: *string
    nodeSelector: *labels
    tolerations: *objects
    affinity: {type: object}
    topologySpreadConstraints: *objects
  nodes:
    type: object
    required: [replicas, serviceAccount, apiServer, metricsPort, healthPort]
    properties:
      <<: *program
      enabled: *boolean
      # zonesmith-nodes --check judges the rest.
      config:
        type: object
        properties:
          clouds: *objects
          mode: {enum: [Full, LabelsOnly]}
          refresh: *string
          relabel: *boolean
          volumes: *boolean
          deleteNodes:
            type: object
            properties: {enabled: *boolean, after: *string, minNodeAge: *string, maxPerHour: {type: integer}}
      hostNetwork: *boolean
      apiServer: {type: object, required: [port], properties: {host: *string, port: *port}}
      metricsPort: *port
      healthPort: *port
  monitoring:
    type: object
    properties:
      serviceMonitor:
        type: object
        required: [interval]
        properties: {enabled: *boolean, labels: *labels, interval: {type: string, pattern: '^([0-9]+(h|m|s))+$'}}
      alerts: &switch {type: object, properties: {enabled: *boolean, labels: *labels}}
      dashboard: *switch
  crds: {type: object, required: [upgrade], properties: {upgrade: *boolean}}
  # Helm passes this to a subchart.
  global: {type: object}
definitions:
  labels: {type: object, additionalProperties: *string}
  env:
    type: array
    items:
      type: object
      required: [name]
      properties: {name: *string, value: *string, valueFrom: {type: object}}
  resources:
    type: object
    properties:
      requests: &quantities {type: object, additionalProperties: {type: [string, number]}}
      limits: *quantities
      claims: *objects
