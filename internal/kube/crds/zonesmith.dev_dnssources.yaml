---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: dnssources.zonesmith.dev
spec:
  group: zonesmith.dev
  names:
    categories:
    - zonesmith
    kind: DNSSource
    listKind: DNSSourceList
    plural: dnssources
    singular: dnssource
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.group
      name: Group
      type: string
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DNSSource gives names to the objects of any kind, by expressions in CEL. Its own name is its
          word in a DNSZone's select.kinds. Deleting it leaves the records where they are.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              DNSSourceSpec is a kind, and how to find the names and targets in one of its objects. Each
              expression has that object in the variable "object".
            properties:
              group:
                description: Group is the kind's API group. It is empty for Kubernetes'
                  core group.
                maxLength: 128
                pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                type: string
              kind:
                description: Kind is spelled as in a manifest.
                maxLength: 63
                pattern: ^[A-Z][A-Za-z0-9]*$
                type: string
              names:
                description: Names gives a host name, or a list of them. The hostname
                  annotation adds to them.
                maxLength: 4096
                type: string
              targets:
                description: Targets gives an address or a host name, or a list of
                  them. The target annotation replaces them.
                maxLength: 4096
                type: string
              targetsFrom:
                description: TargetsFrom takes the targets from another object's load
                  balancer.
                maxProperties: 1
                minProperties: 1
                properties:
                  ingress:
                    description: Ingress is the one in front of that proxy.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace is the object's namespace.
                        maxLength: 63
                        minLength: 1
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  service:
                    description: Service is the one in front of the proxy that serves
                      the names.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: Namespace is the object's namespace.
                        maxLength: 63
                        minLength: 1
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  serviceExpression:
                    description: ServiceExpression gives each object's Service, as
                      "NAMESPACE/NAME".
                    maxLength: 4096
                    minLength: 1
                    type: string
                type: object
              version:
                description: Version is the one that the expressions are written for.
                  The default is the cluster's preferred one.
                maxLength: 63
                pattern: ^[a-z][-a-z0-9]*$
                type: string
              when:
                description: When gives true for the objects that get names. The default
                  is all.
                maxLength: 4096
                type: string
            required:
            - kind
            type: object
            x-kubernetes-validations:
            - message: give targets or targetsFrom, not both
              rule: '!has(self.targets) || !has(self.targetsFrom)'
          status:
            default:
              observedGeneration: -1
            description: DNSSourceStatus says whether the kind is being read.
            properties:
              conditions:
                description: Conditions holds Ready.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  is about. It is -1 until there is a status.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
