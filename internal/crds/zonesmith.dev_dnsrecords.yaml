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
          DNSRecord stores one name of a built-in zone, in Zonesmith's own namespace.
          Only Zonesmith writes it.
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
            description: DNSRecordSpec is a name's records and its holder.
            properties:
              domain:
                description: Domain is the apex of the zone that the name is in.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: domain is immutable
                  rule: self == oldSelf
              holder:
                description: Holder is the object that the name belongs to.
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
                  Serial is the zone's serial as of the last change to this name. The zone's
                  own serial is the highest of its DNSRecords'.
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
                      - HTTPS
                      - MX
                      - NS
                      - PTR
                      - SRV
                      - SVCB
                      - TXT
                      type: string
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
