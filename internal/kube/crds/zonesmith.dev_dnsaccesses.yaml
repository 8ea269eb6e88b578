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
            description: DNSAccessStatus is what a namespace may use, and which of
              its names are not published.
            properties:
              allowedDomains:
                description: AllowedDomains are the domains that the namespace may
                  use names in, sorted.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              dangling:
                description: Dangling lists the first 100 names that point at an address
                  or a name which was given up.
                items:
                  description: DanglingName is a name of the namespace that points
                    at a target which was given up.
                  properties:
                    message:
                      description: Message is what has become of the target, and what
                        to do.
                      type: string
                    name:
                      description: Name is the DNS name.
                      type: string
                    object:
                      description: Object is the one that asks for it.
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
                  required:
                  - message
                  - name
                  - object
                  type: object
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
                    probes:
                      description: Probes says which targets may be probed.
                      properties:
                        cidrs:
                          description: |-
                            CIDRs are the ranges that a probe may go to. Loopback needs a range of its own. Link-local
                            addresses and the API server are never probed.
                          items:
                            description: CIDR is a range of addresses, such as 192.0.2.0/24.
                            format: cidr
                            maxLength: 49
                            type: string
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        interval:
                          description: Interval is the time between two probes of
                            a target, at least 1s. The default is 10s.
                          type: string
                          x-kubernetes-validations:
                          - message: give a duration of at least 1s
                            rule: duration(self) >= duration('1s')
                        maxTargets:
                          description: MaxTargets is how many probes each namespace
                            may have in the zone. The default is 100.
                          format: int32
                          maximum: 2147483647
                          minimum: 1
                          type: integer
                        ports:
                          description: Ports are those that a probe may go to.
                          items:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - cidrs
                      - ports
                      type: object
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
                    select:
                      description: Select is the zone's spec.select, without its list
                        of namespaces.
                      properties:
                        annotationPrefix:
                          description: |-
                            AnnotationPrefix is read in place of ExternalDNS's two prefixes, as with its flag
                            --annotation-prefix. Zonesmith's own prefix is read in any case.
                          maxLength: 254
                          pattern: ^[^\s/]+/$
                          type: string
                        annotationSelector:
                          description: AnnotationSelector selects objects by their
                            annotations.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        excludeDomains:
                          description: |-
                            ExcludeDomains leaves out these names and all below them. With a leading dot, only
                            the names below are left out.
                          items:
                            maxLength: 255
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        excludeNameRegex:
                          description: ExcludeNameRegex leaves out the names that
                            it matches.
                          maxLength: 1024
                          type: string
                        gatewayClasses:
                          description: GatewayClasses selects among the Gateways of
                            the Gateway API.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        gatewaySelector:
                          description: GatewaySelector selects among the same Gateways,
                            by their labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        gateways:
                          description: |-
                            Gateways selects among the Gateways of the Gateway API and of Istio, each as
                            NAMESPACE/NAME, where "*" stands for any namespace or any name. A route or a
                            VirtualService gets only the selected Gateways' addresses.
                          items:
                            pattern: ^([a-z0-9-]{1,63}|\*)/([a-z0-9.-]{1,253}|\*)$
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        hostNetworkPodsOnly:
                          description: HostNetworkPodsOnly leaves out the Pods that
                            are not in their Node's network.
                          type: boolean
                        ignoreHostnameAnnotation:
                          description: |-
                            IgnoreHostnameAnnotation takes no name from the annotations hostname and
                            internal-hostname, except on Pods.
                          type: boolean
                        ingressClasses:
                          description: IngressClasses selects among Ingresses.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        ingressHosts:
                          description: IngressHosts lists the parts of an Ingress
                            that names are taken from. The default is all three.
                          items:
                            description: IngressHosts is a part of an Ingress that
                              has names.
                            enum:
                            - Rules
                            - TLS
                            - Annotation
                            type: string
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        kinds:
                          description: Kinds lists words of --sources, and names of
                            DNSSources.
                          items:
                            maxLength: 253
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        labelSelector:
                          description: LabelSelector selects objects by their labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        nameRegex:
                          description: |-
                            NameRegex leaves out the names that it does not match. It is in RE2's syntax, and is
                            applied to a name in lower case with no final dot.
                          maxLength: 1024
                          type: string
                        namespaces:
                          description: Namespaces lists the namespaces of the objects.
                            It has no effect on Nodes.
                          items:
                            maxLength: 63
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        serviceTypes:
                          description: ServiceTypes selects among Services.
                          items:
                            description: Service Type string describes ingress methods
                              for a service
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            - ExternalName
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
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
                    targets:
                      description: Targets is the zone's spec.targets.
                      properties:
                        clusterIPs:
                          description: |-
                            ClusterIPs points the hostname of a ClusterIP Service at its cluster IPs, as the flag
                            --publish-internal-services does for all zones.
                          type: boolean
                        default:
                          description: Default lists addresses, or one host name,
                            for the objects that have no address of their own.
                          items:
                            maxLength: 254
                            type: string
                          maxItems: 100
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        excludeCIDRs:
                          description: ExcludeCIDRs leaves out the addresses that
                            lie in one of these ranges.
                          items:
                            description: CIDR is a range of addresses, such as 192.0.2.0/24.
                            format: cidr
                            maxLength: 49
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        includeCIDRs:
                          description: IncludeCIDRs leaves out the addresses that
                            lie in none of these ranges, and all host names.
                          items:
                            description: CIDR is a range of addresses, such as 192.0.2.0/24.
                            format: cidr
                            maxLength: 49
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        replace:
                          description: Replace gives the default to every object,
                            also to those that have an address.
                          type: boolean
                        resolveHostnames:
                          description: |-
                            ResolveHostnames publishes the addresses of the host name that a LoadBalancer Service
                            has in its status, and not a CNAME to it. The host name is looked up every 30 seconds.
                          type: boolean
                      type: object
                      x-kubernetes-validations:
                      - message: replace needs default
                        rule: '!has(self.replace) || !self.replace || has(self.default)'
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
              sourceFlags:
                description: |-
                  SourceFlags are the flags of "zonesmith run" that decide what objects ask for, so that the
                  commands can use the same. Only the system namespace's DNSAccess has the list of --namespace.
                  A namespace that the list leaves out is given the system namespace in its place.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              targets:
                description: |-
                  Targets lists the first 100 targets that health, priority, weight or failover choose among,
                  those of names with an unhealthy target first.
                items:
                  description: TargetStatus says why one target of a name is in its
                    answer, or is not.
                  properties:
                    answered:
                      description: Answered says whether the target is in the answer.
                      type: boolean
                    cluster:
                      description: Cluster is the owner ID of the object's cluster,
                        if that is another one.
                      type: string
                    message:
                      description: Message is why.
                      type: string
                    name:
                      description: Name is the DNS name.
                      type: string
                    object:
                      description: Object is the one that brings the target.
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
                    reason:
                      description: Reason is why, in one word.
                      type: string
                    target:
                      description: Target is an address or a host name.
                      type: string
                    zone:
                      description: Zone is the DNSZone's name.
                      type: string
                  required:
                  - answered
                  - message
                  - name
                  - object
                  - reason
                  - target
                  - zone
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
