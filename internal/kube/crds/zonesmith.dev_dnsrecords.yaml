---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: dnsrecords.zonesmith.dev
spec:
  group: zonesmith.dev
  names:
    categories:
    - zonesmith
    kind: DNSRecord
    listKind: DNSRecordList
    plural: dnsrecords
    singular: dnsrecord
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.name
      name: Hostname
      type: string
    - jsonPath: .spec.view
      name: View
      priority: 1
      type: string
    - jsonPath: .spec.sets[0].type
      name: Type
      type: string
    - jsonPath: .spec.sets[0].targets[0].value
      name: Target
      type: string
    - jsonPath: .spec.holder.namespace
      name: Holder-Namespace
      type: string
    - jsonPath: .spec.holder.name
      name: Holder
      type: string
    - jsonPath: .spec.serial
      name: Serial
      priority: 1
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DNSRecord stores one name of a built-in zone, or the zone's SOA and NS records, in Zonesmith's
          own namespace. Only Zonesmith writes it.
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
            description: DNSRecordSpec is a name's records and their holders.
            properties:
              domain:
                description: Domain is the apex of the zone that the name is in.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: domain is immutable
                  rule: self == oldSelf
              head:
                description: |-
                  Head stores what no object holds: the SOA, the NS records, the glue and the ACME challenges.
                  It is set in at most one DNSRecord of a zone, which has no holder or sets.
                properties:
                  baseSerial:
                    description: |-
                      BaseSerial is the zone's serial when this DNSRecord was made, or when the serial was last raised after an edit by hand.
                      A secondary with an older one is given the whole zone.
                    format: int64
                    minimum: 0
                    type: integer
                  challenges:
                    description: Challenges are the _acme-challenge records that came
                      by dynamic update.
                    items:
                      description: Challenge is one TXT record of an ACME client.
                      properties:
                        expires:
                          description: Expires is when it is removed in any case.
                          format: date-time
                          type: string
                        key:
                          description: Key is the name of the TSIG key that added
                            it. No other can remove it.
                          type: string
                        name:
                          description: Name starts with _acme-challenge, or is among
                            the names of its key.
                          type: string
                        ttl:
                          description: TTL is in seconds.
                          format: int32
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        value:
                          description: Value is the record's data in zone file syntax.
                          type: string
                      required:
                      - expires
                      - key
                      - name
                      - ttl
                      - value
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  glue:
                    description: Glue is the name servers' addresses, with no references
                      left.
                    items:
                      description: Glue is the addresses of one name server.
                      properties:
                        addresses:
                          description: Addresses are IPv4 and IPv6 addresses.
                          items:
                            maxLength: 45
                            type: string
                          maxItems: 16
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        name:
                          description: Name is one of nameServers.
                          maxLength: 254
                          minLength: 1
                          type: string
                        serviceRef:
                          description: |-
                            ServiceRef takes the addresses from a Service: its external IPs if it has any,
                            else those of its load balancer, or for the type ClusterIP its cluster IPs.
                            While it has none, the last ones stay.
                          properties:
                            name:
                              description: Name is the Service's name.
                              maxLength: 63
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set either addresses or serviceRef
                        rule: has(self.addresses) != has(self.serviceRef)
                    maxItems: 13
                    type: array
                    x-kubernetes-list-type: atomic
                  nameServerTTL:
                    description: NameServerTTL is as in the DNSZone.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  nameServers:
                    description: NameServers are the host names in the NS records.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  names:
                    description: Names is how many names had records at namesSerial.
                    format: int64
                    minimum: 0
                    type: integer
                  namesSerial:
                    description: |-
                      NamesSerial is a recent value of the names' part of the zone's serial. A replica that starts
                      uses it, with the field names, to tell whether a DNSRecord has been lost.
                    format: int64
                    minimum: 0
                    type: integer
                  soa:
                    description: SOA is as in the DNSZone.
                    properties:
                      expire:
                        description: |-
                          Expire is how long a secondary answers without reaching Zonesmith. The default is
                          1209600, two weeks.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      mailbox:
                        description: |-
                          Mailbox is the e-mail address of whoever looks after the zone. The default is
                          hostmaster at the zone's domain.
                        maxLength: 253
                        pattern: ^[-+._a-zA-Z0-9]{1,63}@[^\s@]+$
                        type: string
                      negativeTTL:
                        description: |-
                          NegativeTTL is how long a resolver remembers that a name or a type is missing.
                          It is also the SOA's own TTL. The default is 5.
                        format: int32
                        maximum: 86400
                        minimum: 0
                        type: integer
                      refresh:
                        description: |-
                          Refresh is how often a secondary looks for a change that it was not told of.
                          The default is 3600.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      retry:
                        description: Retry is how soon a secondary looks again after
                          a failure. The default is 600.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                type: object
              holder:
                description: Holder is the object that holds the sets, except those
                  that name their own.
                properties:
                  kind:
                    description: Kind is the object's kind, such as Service.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                  namespace:
                    description: Namespace is absent for a Node.
                    type: string
                required:
                - kind
                - name
                type: object
              name:
                description: Name is the whole name, in lower-case ASCII and without
                  the final dot.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: name is immutable
                  rule: self == oldSelf
              serial:
                description: |-
                  Serial counts the changes to the zone's names, up to the last one to this name. Names
                  that were written together have the same. With spec.head it counts the changes to that field.
                  The zone's serial is the highest of its names', plus one for each further name that has
                  it, plus that of the DNSRecord with spec.head.
                format: int64
                minimum: 0
                type: integer
              sets:
                description: |-
                  Sets are the name's records. With none, the name is deleted, and the object
                  stays only to carry the serial until the zone's next change.
                items:
                  description: RecordSet is a name's records of one type.
                  properties:
                    holder:
                      description: Holder is the object that holds this set, if that
                        is not the one in spec.holder.
                      properties:
                        kind:
                          description: Kind is the object's kind, such as Service.
                          type: string
                        name:
                          description: Name is the object's name.
                          type: string
                        namespace:
                          description: Namespace is absent for a Node.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    targets:
                      description: Targets has one item for each record.
                      items:
                        description: RecordTarget is one record.
                        properties:
                          availabilityZone:
                            description: AvailabilityZone is where the target runs.
                            type: string
                          value:
                            description: Value is the record's data in zone file syntax.
                            type: string
                        required:
                        - value
                        type: object
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    ttl:
                      description: TTL is in seconds.
                      format: int32
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    type:
                      description: Type is the records' type.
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
                    weights:
                      description: 'Weights, if there are any, split the answers:
                        each has the targets of one item.'
                      items:
                        description: RecordWeight is some of a set's targets, and
                          their part of the answers.
                        properties:
                          values:
                            description: Values are those of the targets.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          weight:
                            description: Weight is relative to those of the set's
                              other items.
                            format: int32
                            maximum: 255
                            minimum: 1
                            type: integer
                        required:
                        - values
                        - weight
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - targets
                  - ttl
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              view:
                description: View is that zone's view.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: view is immutable
                  rule: self == oldSelf
            required:
            - domain
            - name
            - serial
            - view
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
