---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: dnsaccesses.zonesmith.dev
spec:
  group: zonesmith.dev
  names:
    categories:
    - zonesmith
    kind: DNSAccess
    listKind: DNSAccessList
    plural: dnsaccesses
    singular: dnsaccess
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.allowedDomains
      name: Domains
      type: string
    - jsonPath: .status.refused
      name: Refused
      type: integer
    - jsonPath: .status.pending
      name: Pending
      type: integer
    - jsonPath: .status.skipped
      name: Skipped
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DNSAccess tells a team which names its namespace may use, and which of its
          names are not published. Only Zonesmith writes it; editing it grants nothing.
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
          status:
            description: DNSAccessStatus is a namespace's standing.
            properties:
              allowedDomains:
                description: AllowedDomains are the domains that the namespace may
                  use names in, sorted.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              grants:
                description: Grants are the rules behind allowedDomains.
                items:
                  description: Grant is one rule of a DNSZone, as it applies to one
                    namespace.
                  properties:
                    apex:
                      description: Apex means that the zone's own name may be used.
                      type: boolean
                    domain:
                      description: Domain is the zone's apex.
                      type: string
                    maxNames:
                      description: MaxNames is the quota.
                      format: int32
                      type: integer
                    recordTypes:
                      description: RecordTypes are the types admitted.
                      items:
                        description: RecordType is a type of record that can be published.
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
                      type: array
                      x-kubernetes-list-type: atomic
                    subdomains:
                      description: Subdomains are the names granted, with all below
                        them.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    targetCIDRs:
                      description: TargetCIDRs are the ranges that names may point
                        into.
                      items:
                        description: CIDR is a range of addresses, such as 192.0.2.0/24.
                        format: cidr
                        maxLength: 49
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    targetDomains:
                      description: TargetDomains are the domains that names may point
                        into.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    view:
                      description: View is the zone's view.
                      type: string
                    wildcards:
                      description: Wildcards means that a first label may be "*".
                      type: boolean
                    zone:
                      description: Zone is the DNSZone's name.
                      type: string
                  required:
                  - domain
                  - recordTypes
                  - subdomains
                  - view
                  - zone
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              pending:
                description: Pending counts the pending names, listed or not.
                format: int32
                type: integer
              refused:
                description: Refused counts the refused names, listed or not.
                format: int32
                type: integer
              skipped:
                description: Skipped counts the skipped names, listed or not.
                format: int32
                type: integer
              unpublished:
                description: |-
                  Unpublished lists the first 100 names that are refused, pending or skipped,
                  in that order.
                items:
                  description: UnpublishedName is a name that an object asks for and
                    does not have as asked.
                  properties:
                    cause:
                      description: Cause is why, in one word.
                      type: string
                    message:
                      description: Message is why, and what to do.
                      type: string
                    name:
                      description: Name is absent if the text was not a name.
                      type: string
                    object:
                      description: Object is the one that asks.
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
                    outcome:
                      description: Outcome is Refused, Pending or Skipped.
                      type: string
                  required:
                  - cause
                  - message
                  - object
                  - outcome
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
        x-kubernetes-validations:
        - message: a DNSAccess is named default
          rule: self.metadata.name == 'default'
    served: true
    storage: true
    subresources: {}
