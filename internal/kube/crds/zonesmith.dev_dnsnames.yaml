---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: dnsnames.zonesmith.dev
spec:
  group: zonesmith.dev
  names:
    categories:
    - zonesmith
    kind: DNSName
    listKind: DNSNameList
    plural: dnsnames
    singular: dnsname
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.hostnames
      name: Hostnames
      type: string
    - jsonPath: .spec.serviceRef.name
      name: Service
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DNSName asks for names, either for a Service that cannot be annotated or with
          records that it spells out. They are admitted all or nothing.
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
            description: DNSNameSpec is some names, and where they lead.
            properties:
              hostnames:
                description: Hostnames are the names to publish.
                items:
                  maxLength: 1024
                  pattern: '[^\s,;]'
                  type: string
                maxItems: 1000
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              records:
                description: Records are published at each of the names.
                items:
                  description: Records are the records of one type.
                  properties:
                    type:
                      description: Type must be one that the zone allows.
                      enum:
                      - A
                      - AAAA
                      - CAA
                      - CNAME
                      - DNAME
                      - DS
                      - HTTPS
                      - MX
                      - NAPTR
                      - NS
                      - PTR
                      - SRV
                      - SVCB
                      - TLSA
                      - TXT
                      type: string
                    values:
                      description: |-
                        Values has one item for each record, as in a zone file: "192.0.2.1",
                        "10 mail.example.com". Text for TXT needs no quotes.
                      items:
                        maxLength: 16384
                        type: string
                      maxItems: 1000
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - type
                  - values
                  type: object
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              serviceRef:
                description: |-
                  ServiceRef gives the names to a Service of this namespace, exactly as if it
                  listed them in its hostname annotation.
                properties:
                  internal:
                    description: |-
                      Internal publishes the Service's cluster IPs, as its internal-hostname
                      annotation would.
                    type: boolean
                  name:
                    description: Name is the Service's name.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              ttl:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  TTL is seconds, or a duration such as 1m. The default is the Service's ttl
                  annotation, and then the zone's.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: give seconds from 1 to 2147483647, or a duration such as
                    1m
                  rule: type(self) == string || (self >= -2147483648 && self <= 2147483647)
            required:
            - hostnames
            type: object
            x-kubernetes-validations:
            - message: give either serviceRef or records
              rule: has(self.serviceRef) != has(self.records)
          status:
            default:
              observedGeneration: -1
            description: DNSNameStatus is what became of the names.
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
              names:
                description: |-
                  Names has the verdict on each name of the spec, and on the first 100 names
                  made from them, such as an endpoint's, that are not published.
                items:
                  description: NameVerdict is the outcome for one name.
                  properties:
                    cause:
                      description: Cause is why the name is not published, in one
                        word.
                      type: string
                    message:
                      description: Message is why, and what to do.
                      type: string
                    name:
                      description: Name is absent if the text was not a name.
                      type: string
                    outcome:
                      description: Outcome is Published, Pending or Refused.
                      type: string
                  required:
                  - outcome
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
