---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: dnszones.zonesmith.dev
spec:
  group: zonesmith.dev
  names:
    categories:
    - zonesmith
    kind: DNSZone
    listKind: DNSZoneList
    plural: dnszones
    singular: dnszone
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.domain
      name: Domain
      type: string
    - jsonPath: .spec.view
      name: View
      type: string
    - jsonPath: .status.names
      name: Names
      type: integer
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
          DNSZone is a domain, the backend that holds its records, and the rules for
          using it. Deleting it leaves the records where they are.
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
            description: DNSZoneSpec is what an admin says about a zone.
            properties:
              allow:
                description: Allow says who may use the zone. A name needs one rule
                  that admits it.
                items:
                  description: AllowRule grants some namespaces the use of a zone,
                    or of a part of it.
                  properties:
                    adopt:
                      description: |-
                        Adopt lets an object take over records that have no marker, if the rule admits
                        them and the object asks for just those. From then on they follow the object,
                        and are deleted with it.
                      type: boolean
                    apex:
                      description: Apex admits the zone's own name.
                      type: boolean
                    maxNames:
                      description: |-
                        MaxNames is how many names each namespace may hold in the zone, not counting
                        those that a rule without a quota admits. Lowering it takes no name away.
                      format: int32
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    namespaceSelector:
                      description: NamespaceSelector selects further namespaces by
                        their labels; {} selects all.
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
                    namespaces:
                      description: Namespaces lists namespaces that the rule is for.
                      items:
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    nodes:
                      description: Nodes makes the rule apply to Nodes, which have
                        no namespace.
                      type: boolean
                    nsxGrants:
                      description: |-
                        NSXGrants makes the rule apply to the namespaces whose VPCNetworkConfiguration
                        lists the zone's backend.nsx.zonePath. It needs the flag --nsx-grants.
                      type: boolean
                    probes:
                      description: Probes lets objects have their targets probed,
                        with the annotation health. Without it no probe is sent.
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
                      description: RecordTypes lists the types admitted. The default
                        is A, AAAA, CNAME and SRV.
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
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    subdomains:
                      description: |-
                        Subdomains limits the rule to these names and all below them. "{namespace}"
                        stands for the object's namespace. The default is the whole zone.
                      items:
                        maxLength: 254
                        type: string
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    targetCIDRs:
                      description: |-
                        TargetCIDRs lists the address ranges that names may point into. With neither
                        this nor targetDomains any target is admitted; with either, only those listed.
                      items:
                        description: CIDR is a range of addresses, such as 192.0.2.0/24.
                        format: cidr
                        maxLength: 49
                        type: string
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    targetDomains:
                      description: TargetDomains lists the domains that names may
                        point into.
                      items:
                        maxLength: 254
                        type: string
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    wildcards:
                      description: Wildcards admits names whose first label is "*".
                      type: boolean
                  type: object
                  x-kubernetes-validations:
                  - message: a rule needs namespaces, namespaceSelector ({} selects
                      all), nodes or nsxGrants
                    rule: has(self.namespaces) || has(self.namespaceSelector) || has(self.nodes)
                      || has(self.nsxGrants)
                maxItems: 1024
                type: array
                x-kubernetes-list-type: atomic
              allowAnnotations:
                description: |-
                  AllowAnnotations consents to provider annotations that spend money or reach
                  beyond the name. Without it, a name that has one is refused.
                items:
                  description: |-
                    PrivilegedAnnotation is the key, without its prefix, of an annotation that needs
                    the zone's consent.
                  enum:
                  - aws-health-check-id
                  - cloudflare-custom-hostname
                  - cloudflare-region-key
                  - webhook-*
                  type: string
                type: array
                x-kubernetes-list-type: set
              backend:
                default:
                  builtin: {}
                description: Backend is where the records live. The default is the
                  built-in name server.
                maxProperties: 1
                minProperties: 1
                properties:
                  azure:
                    description: Azure keeps the records in Azure DNS or Azure Private
                      DNS.
                    properties:
                      cloud:
                        description: Cloud is the one that has the subscription. The
                          default is Public.
                        enum:
                        - Public
                        - China
                        - USGovernment
                        type: string
                      credentialsSecretRef:
                        description: |-
                          CredentialsSecretRef holds an azure.json, as ExternalDNS reads it. The default
                          is the workload identity.
                        properties:
                          key:
                            default: secret
                            description: Key is the key within the Secret.
                            minLength: 1
                            type: string
                          name:
                            description: Name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      private:
                        description: Private selects Azure Private DNS.
                        type: boolean
                      resourceGroup:
                        description: ResourceGroup is the one that has the zone.
                        maxLength: 90
                        pattern: ^[-\p{L}\p{N}_.()]*[-\p{L}\p{N}_()]$
                        type: string
                      subscriptionID:
                        description: SubscriptionID is that of the subscription that
                          has the zone.
                        pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                        type: string
                    required:
                    - resourceGroup
                    - subscriptionID
                    type: object
                  builtin:
                    description: Builtin keeps the records in the cluster, and Zonesmith
                      answers for them.
                    properties:
                      challengeKeys:
                        description: |-
                          ChallengeKeys says who may add and remove _acme-challenge TXT records by
                          dynamic update. By default nobody may.
                        items:
                          description: ChallengeKey lets an ACME client answer DNS-01
                            challenges.
                          properties:
                            lifetime:
                              description: |-
                                Lifetime is how long a challenge stays if the client does not remove it. The
                                default is 24h.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: lifetime must be a duration from 1s to 168h
                                rule: duration(self) >= duration('1s') && duration(self)
                                  <= duration('168h')
                            names:
                              description: |-
                                Names are where the key may put challenges whatever their first label, because a
                                CNAME at an _acme-challenge name leads there. *.NAME stands for all names below NAME.
                              items:
                                maxLength: 254
                                type: string
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            subdomains:
                              description: |-
                                Subdomains are the names that the key can get certificates for, with all names
                                below them. In a zone whose domain is _acme-challenge.NAME, give NAME.
                              items:
                                maxLength: 254
                                type: string
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            tsig:
                              description: TSIG is the key that must sign the update.
                              properties:
                                algorithm:
                                  default: hmac-sha256
                                  description: Algorithm is the key's algorithm.
                                  enum:
                                  - hmac-sha1
                                  - hmac-sha224
                                  - hmac-sha256
                                  - hmac-sha384
                                  - hmac-sha512
                                  type: string
                                keyName:
                                  description: KeyName is the name that the server
                                    knows the key by.
                                  maxLength: 254
                                  minLength: 1
                                  type: string
                                secretRef:
                                  description: SecretRef holds the key in base64,
                                    as tsig-keygen prints it.
                                  properties:
                                    key:
                                      default: secret
                                      description: Key is the key within the Secret.
                                      minLength: 1
                                      type: string
                                    name:
                                      description: Name is the Secret's name.
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  type: object
                              required:
                              - keyName
                              - secretRef
                              type: object
                          required:
                          - tsig
                          type: object
                          x-kubernetes-validations:
                          - message: give subdomains, names or both
                            rule: has(self.subdomains) || has(self.names)
                        maxItems: 256
                        type: array
                        x-kubernetes-list-type: atomic
                      clientCIDRs:
                        description: |-
                          ClientCIDRs limits the zone to clients in these ranges. Of several views of
                          one domain, a client sees the one with the narrowest range around it.
                        items:
                          description: CIDR is a range of addresses, such as 192.0.2.0/24.
                          format: cidr
                          maxLength: 49
                          type: string
                        maxItems: 256
                        type: array
                        x-kubernetes-list-type: atomic
                      glue:
                        description: Glue gives addresses to those of the name servers
                          that lie in the zone.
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
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      maxRecordsPerType:
                        description: |-
                          MaxRecordsPerType is how many records of one type the secondaries take at a
                          name; a larger set is cut down. The default is BIND's 100 if the zone has
                          secondaries, and otherwise 0, which means no limit.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      nameServerTTL:
                        description: |-
                          NameServerTTL is the TTL, in seconds, of the NS records and the glue. The
                          default is 300.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      nameServers:
                        description: |-
                          NameServers are the host names in the zone's NS records; the first is also
                          the SOA's. The default is the placeholder ns.zonesmith.invalid. No object can
                          claim one of them.
                        items:
                          maxLength: 254
                          type: string
                        maxItems: 13
                        type: array
                        x-kubernetes-list-type: atomic
                      nearAnswers:
                        description: |-
                          NearAnswers, if set, even to {}, has a name with addresses in several
                          availability zones answer with those in the client's, if there are any.
                        properties:
                          ranges:
                            description: |-
                              Ranges is a list that puts clients in availability zones. The narrowest range around a client
                              decides, be it one of these or a Node's. Of two equal ones, this one does.
                            items:
                              description: ClientRange is addresses in one availability
                                zone.
                              properties:
                                availabilityZone:
                                  description: AvailabilityZone is spelled as in the
                                    Nodes' label topology.kubernetes.io/zone.
                                  maxLength: 63
                                  pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                                  type: string
                                cidr:
                                  description: CIDR is the addresses.
                                  format: cidr
                                  maxLength: 49
                                  type: string
                              required:
                              - availabilityZone
                              - cidr
                              type: object
                            maxItems: 1024
                            type: array
                            x-kubernetes-list-map-keys:
                            - cidr
                            x-kubernetes-list-type: map
                        type: object
                      secondaries:
                        description: Secondaries says who may transfer the zone. By
                          default nobody may.
                        items:
                          description: Secondary opens the zone to transfers. A request
                            must meet all that it states.
                          properties:
                            clientCIDRs:
                              description: ClientCIDRs are the ranges that the request
                                must come from.
                              items:
                                description: CIDR is a range of addresses, such as
                                  192.0.2.0/24.
                                format: cidr
                                maxLength: 49
                                type: string
                              maxItems: 256
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            notify:
                              description: Notify lists the servers to tell of each
                                change, as address or address:port.
                              items:
                                maxLength: 53
                                type: string
                              maxItems: 16
                              type: array
                              x-kubernetes-list-type: atomic
                            tsig:
                              description: TSIG is the key that must sign the request.
                                It also signs Zonesmith's NOTIFY messages.
                              properties:
                                algorithm:
                                  default: hmac-sha256
                                  description: Algorithm is the key's algorithm.
                                  enum:
                                  - hmac-sha1
                                  - hmac-sha224
                                  - hmac-sha256
                                  - hmac-sha384
                                  - hmac-sha512
                                  type: string
                                keyName:
                                  description: KeyName is the name that the server
                                    knows the key by.
                                  maxLength: 254
                                  minLength: 1
                                  type: string
                                secretRef:
                                  description: SecretRef holds the key in base64,
                                    as tsig-keygen prints it.
                                  properties:
                                    key:
                                      default: secret
                                      description: Key is the key within the Secret.
                                      minLength: 1
                                      type: string
                                    name:
                                      description: Name is the Secret's name.
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  type: object
                              required:
                              - keyName
                              - secretRef
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: a secondary needs tsig, clientCIDRs or both
                            rule: has(self.tsig) || has(self.clientCIDRs)
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      soa:
                        description: SOA sets the fields of the zone's SOA record.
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
                            description: Retry is how soon a secondary looks again
                              after a failure. The default is 600.
                            format: int32
                            maximum: 2147483647
                            minimum: 1
                            type: integer
                        type: object
                    type: object
                  cloudflare:
                    description: Cloudflare keeps the records at Cloudflare.
                    properties:
                      credentialsSecretRef:
                        description: CredentialsSecretRef holds an API token that
                          may read the zone and edit its DNS.
                        properties:
                          key:
                            default: secret
                            description: Key is the key within the Secret.
                            minLength: 1
                            type: string
                          name:
                            description: Name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: Endpoint replaces https://api.cloudflare.com/client/v4.
                        maxLength: 2048
                        type: string
                      proxied:
                        description: |-
                          Proxied sends traffic through Cloudflare for names that have no
                          cloudflare-proxied annotation.
                        type: boolean
                      requestsPerSecond:
                        description: |-
                          RequestsPerSecond limits the calls of all Cloudflare zones together, and the lowest
                          counts. The default is 3. Cloudflare allows a user 4, whatever the token.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      zoneID:
                        description: ZoneID is on the zone's overview page in Cloudflare's
                          dashboard.
                        pattern: ^[0-9a-f]{32}$
                        type: string
                    required:
                    - credentialsSecretRef
                    - zoneID
                    type: object
                  google:
                    description: Google keeps the records in Google Cloud DNS.
                    properties:
                      credentialsSecretRef:
                        description: |-
                          CredentialsSecretRef holds the JSON key of a service account. The default is
                          the workload identity.
                        properties:
                          key:
                            default: secret
                            description: Key is the key within the Secret.
                            minLength: 1
                            type: string
                          name:
                            description: Name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: Endpoint replaces https://dns.googleapis.com.
                        maxLength: 2048
                        type: string
                      managedZone:
                        description: ManagedZone is the zone's name in that project,
                          such as example-com.
                        maxLength: 63
                        pattern: ^[a-z0-9][-a-z0-9]*$
                        type: string
                      project:
                        description: Project is the ID of the project that has the
                          zone.
                        maxLength: 128
                        pattern: ^[a-z0-9][-a-z0-9.:]*$
                        type: string
                    required:
                    - managedZone
                    - project
                    type: object
                  nsx:
                    description: NSX keeps the records in a project DNS zone of VMware
                      NSX.
                    properties:
                      adoptCluster:
                        description: |-
                          AdoptCluster makes the records that nsx-operator wrote for this cluster Zonesmith's,
                          as they are. It is the value of their tag nsx-op/cluster.
                        maxLength: 256
                        type: string
                      besideOperator:
                        description: |-
                          BesideOperator says that nsx-operator still publishes for adoptCluster. The zone then leaves
                          out the Services and Gateways that the operator reads, and leaves their records alone, until
                          one has the annotation zonesmith.dev/skip: "false" or zonesmith.dev/hostname.
                        type: boolean
                      credentialsSecretRef:
                        description: |-
                          CredentialsSecretRef holds username and password, or token, or tls.crt and
                          tls.key. It may hold ca.crt, to trust in place of the system's roots.
                        properties:
                          name:
                            description: Name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      managers:
                        description: |-
                          Managers are the addresses of one NSX, each as https://HOST or https://HOST:PORT.
                          The next is used when one fails.
                        items:
                          maxLength: 270
                          minLength: 1
                          type: string
                        maxItems: 16
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                      thumbprints:
                        description: |-
                          Thumbprints are the SHA-256 or SHA-1 digests of the managers' certificates, in
                          hexadecimal. If any is given, only those certificates are trusted.
                        items:
                          maxLength: 128
                          type: string
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                      zonePath:
                        description: |-
                          ZonePath is the zone's policy path:
                          /orgs/ORG/projects/PROJECT/dns-services/SERVICE/zones/ZONE.
                        maxLength: 1024
                        pattern: ^/orgs/[^/\s]+/projects/[^/\s]+/dns-services/[^/\s]+/zones/[^/\s]+$
                        type: string
                        x-kubernetes-validations:
                        - message: zonePath is immutable; make a new DNSZone
                          rule: self == oldSelf
                    required:
                    - credentialsSecretRef
                    - managers
                    - zonePath
                    type: object
                  powerdns:
                    description: PowerDNS keeps the records in PowerDNS, over its
                      HTTP API.
                    properties:
                      aliases:
                        description: |-
                          Aliases says that the server has expand-alias and a resolver, so that ALIAS
                          records answer. A name then gets one at the apex, and where it asks for one.
                        type: boolean
                      apiKeyRef:
                        description: APIKeyRef holds the server's api-key.
                        properties:
                          key:
                            default: secret
                            description: Key is the key within the Secret.
                            minLength: 1
                            type: string
                          name:
                            description: Name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      maxRecordsPerType:
                        description: |-
                          MaxRecordsPerType is how many records of one type the server's secondaries take
                          at a name; a larger set is cut down. BIND takes 100. The default is no limit.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      requestsPerSecond:
                        description: |-
                          RequestsPerSecond limits the calls of all zones with the same URL together.
                          The default is no limit.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      serverID:
                        default: localhost
                        description: ServerID differs from the default only behind
                          a proxy for several servers.
                        maxLength: 253
                        pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                        type: string
                      tls:
                        description: |-
                          TLS is for an https URL whose certificate the system's roots do not vouch for,
                          or that wants one of Zonesmith's.
                        properties:
                          secretRef:
                            description: |-
                              SecretRef may hold ca.crt, to trust in place of the system's roots, and
                              tls.crt with tls.key, to present to the server.
                            properties:
                              name:
                                description: Name is the Secret's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          serverName:
                            description: |-
                              ServerName is the name that the certificate must have. The default is the
                              server's host.
                            type: string
                        type: object
                      url:
                        description: URL is the server's, such as http://pdns.example.net:8081.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - apiKeyRef
                    - url
                    type: object
                  rfc2136:
                    description: RFC2136 keeps the records on a DNS server that takes
                      dynamic updates.
                    properties:
                      activeDirectory:
                        description: |-
                          ActiveDirectory, even if empty, says that the servers are Windows or Samba domain
                          controllers. Zonesmith then refreshes its records daily, so that scavenging leaves them.
                        properties:
                          ldapURL:
                            description: |-
                              LDAPURL, such as ldaps://dc1.example.com, has the zone listed over LDAP, with the account
                              of gssTSIG. An ldap URL uses StartTLS. Without it the servers must allow zone transfers.
                            maxLength: 2048
                            type: string
                          tls:
                            description: TLS has the CA of the domain controller's
                              certificate.
                            properties:
                              secretRef:
                                description: |-
                                  SecretRef may hold ca.crt, to trust in place of the system's roots, and
                                  tls.crt with tls.key, to present to the server.
                                properties:
                                  name:
                                    description: Name is the Secret's name.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                type: object
                              serverName:
                                description: |-
                                  ServerName is the name that the certificate must have. The default is the
                                  server's host.
                                type: string
                            type: object
                        type: object
                      gssTSIG:
                        description: GSSTSIG signs with Kerberos, in place of tsig.
                        properties:
                          kdcs:
                            description: KDCs are host or host:port. The default is
                              port 88 of the servers.
                            items:
                              maxLength: 260
                              type: string
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                          keytabRef:
                            description: KeytabRef holds a keytab with the account's
                              AES keys.
                            properties:
                              key:
                                default: secret
                                description: Key is the key within the Secret.
                                minLength: 1
                                type: string
                              name:
                                description: Name is the Secret's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          passwordRef:
                            description: PasswordRef holds the account's password.
                            properties:
                              key:
                                default: secret
                                description: Key is the key within the Secret.
                                minLength: 1
                                type: string
                              name:
                                description: Name is the Secret's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          realm:
                            description: 'Realm is the Kerberos realm: for Active
                              Directory, the name of its domain. It is used in capitals.'
                            maxLength: 253
                            pattern: ^[^<>\s]+$
                            type: string
                          servicePrincipal:
                            description: |-
                              ServicePrincipal is the server's, such as DNS/dc1.example.com. The default is DNS/ and
                              the host in servers, so it is needed where that is an address or an alias.
                            maxLength: 512
                            type: string
                          username:
                            description: Username is the account's name, without the
                              realm.
                            maxLength: 256
                            pattern: ^[^<>]+$
                            type: string
                        required:
                        - realm
                        - username
                        type: object
                        x-kubernetes-validations:
                        - message: set one of passwordRef and keytabRef
                          rule: has(self.passwordRef) != has(self.keytabRef)
                      maxRecordsPerType:
                        default: 100
                        description: |-
                          MaxRecordsPerType is how many records of one type the server takes at a name;
                          a larger set is cut down. The default is BIND's, and 0 means no limit.
                        format: int32
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      requestsPerSecond:
                        description: |-
                          RequestsPerSecond limits the updates and transfers of all zones on the same
                          first server together. The default is no limit.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      servers:
                        description: |-
                          Servers are tried in order, each as host or host:port. They must all serve
                          the same zone.
                        items:
                          maxLength: 260
                          minLength: 1
                          type: string
                        maxItems: 16
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                      tls:
                        description: TLS, even if empty, connects over TLS. The default
                          port is then 853.
                        properties:
                          secretRef:
                            description: |-
                              SecretRef may hold ca.crt, to trust in place of the system's roots, and
                              tls.crt with tls.key, to present to the server.
                            properties:
                              name:
                                description: Name is the Secret's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          serverName:
                            description: |-
                              ServerName is the name that the certificate must have. The default is the
                              server's host.
                            type: string
                        type: object
                      tsig:
                        description: TSIG signs every request. Without it the servers
                          must trust Zonesmith's address.
                        properties:
                          algorithm:
                            default: hmac-sha256
                            description: Algorithm is the key's algorithm.
                            enum:
                            - hmac-sha1
                            - hmac-sha224
                            - hmac-sha256
                            - hmac-sha384
                            - hmac-sha512
                            type: string
                          keyName:
                            description: KeyName is the name that the server knows
                              the key by.
                            maxLength: 254
                            minLength: 1
                            type: string
                          secretRef:
                            description: SecretRef holds the key in base64, as tsig-keygen
                              prints it.
                            properties:
                              key:
                                default: secret
                                description: Key is the key within the Secret.
                                minLength: 1
                                type: string
                              name:
                                description: Name is the Secret's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - keyName
                        - secretRef
                        type: object
                    required:
                    - servers
                    type: object
                    x-kubernetes-validations:
                    - message: set tsig or gssTSIG, not both
                      rule: '!has(self.tsig) || !has(self.gssTSIG)'
                  route53:
                    description: Route53 keeps the records in a hosted zone of Amazon
                      Route 53.
                    properties:
                      accountID:
                        description: |-
                          AccountID says which zones share a request budget. The default is the role's
                          account; zones without a role share one if they use the same credentials.
                        pattern: ^[0-9]{12}$
                        type: string
                      credentialsSecretRef:
                        description: |-
                          CredentialsSecretRef holds AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and
                          perhaps AWS_SESSION_TOKEN. Without it Zonesmith's workload identity is used.
                        properties:
                          name:
                            description: Name is the Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: Endpoint is a URL to call in place of AWS's Route
                          53 and STS.
                        maxLength: 2048
                        type: string
                      externalID:
                        description: ExternalID is given when the role is assumed.
                        maxLength: 1224
                        type: string
                      hostedZoneID:
                        description: HostedZoneID is the zone's ID, without "/hostedzone/".
                        maxLength: 32
                        pattern: ^[A-Z0-9]+$
                        type: string
                        x-kubernetes-validations:
                        - message: hostedZoneID is immutable; make a new DNSZone
                          rule: self == oldSelf
                      preferCNAME:
                        description: |-
                          PreferCNAME makes an alias only at the apex and where an annotation asks for
                          one. By default every name that points at an AWS service gets one.
                        type: boolean
                      region:
                        description: Region is needed only to choose another partition,
                          such as GovCloud or China.
                        maxLength: 63
                        pattern: ^[a-z0-9-]+$
                        type: string
                      requestsPerSecond:
                        description: |-
                          RequestsPerSecond is that budget; the lowest of an account's zones counts. The
                          default is 5, which is all that AWS allows.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      roleARN:
                        description: RoleARN is a role to assume, as for a zone in
                          another account.
                        maxLength: 2048
                        pattern: ^arn:[a-z-]+:iam::[0-9]{12}:role/\S+$
                        type: string
                    required:
                    - hostedZoneID
                    type: object
                  webhook:
                    description: Webhook keeps the records with any provider that
                      has an ExternalDNS webhook.
                    properties:
                      extraRecordTypes:
                        description: |-
                          ExtraRecordTypes are those that the provider stores beside A, AAAA, CNAME and
                          TXT. The protocol has no way to ask.
                        items:
                          description: RecordType is a type of record that can be
                            published.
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
                        maxItems: 15
                        type: array
                        x-kubernetes-list-type: set
                      readBack:
                        description: |-
                          ReadBack lists the records after each write. It is for a provider that reports
                          success when a write has failed, or can change only records that it has listed.
                        type: boolean
                      setIdentifiers:
                        description: SetIdentifiers says that the provider keeps sets
                          with different identifiers apart.
                        type: boolean
                      text:
                        description: |-
                          Text says how the provider takes TXT values: in quotes, as Quoted, which is the default,
                          without them, as Plain, or not at all, as None. None needs markers.store: Cluster.
                        enum:
                        - Quoted
                        - Plain
                        - None
                        type: string
                      tls:
                        description: TLS is for an https URL that needs a CA or a
                          client certificate.
                        properties:
                          secretRef:
                            description: |-
                              SecretRef may hold ca.crt, to trust in place of the system's roots, and
                              tls.crt with tls.key, to present to the server.
                            properties:
                              name:
                                description: Name is the Secret's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          serverName:
                            description: |-
                              ServerName is the name that the certificate must have. The default is the
                              server's host.
                            type: string
                        type: object
                      url:
                        default: http://localhost:8888
                        description: |-
                          URL is where the provider listens. The protocol has no authentication, so that
                          is usually a container beside Zonesmith's.
                        maxLength: 2048
                        type: string
                    type: object
                type: object
                x-kubernetes-validations:
                - message: the kind of backend is immutable; make a new DNSZone
                  rule: has(self.builtin) == has(oldSelf.builtin) && has(self.rfc2136)
                    == has(oldSelf.rfc2136) && has(self.nsx) == has(oldSelf.nsx) &&
                    has(self.cloudflare) == has(oldSelf.cloudflare) && has(self.google)
                    == has(oldSelf.google) && has(self.azure) == has(oldSelf.azure)
                    && has(self.webhook) == has(oldSelf.webhook) && has(self.route53)
                    == has(oldSelf.route53) && has(self.powerdns) == has(oldSelf.powerdns)
              combineNameTemplate:
                description: CombineNameTemplate gives the template's names also to
                  the objects that ask for names.
                type: boolean
              dangling:
                description: |-
                  Dangling has Zonesmith follow the addresses and names that the zone's records point at. With
                  Report it warns of a record whose target was given up, and with Withdraw it also removes
                  such a record of its own, through the brake. The default is neither.
                enum:
                - Report
                - Withdraw
                type: string
              defaultTTL:
                default: 300
                description: DefaultTTL is the TTL, in seconds, of records that ask
                  for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              deletionBrake:
                default: {}
                description: DeletionBrake stops mass deletions that no edit of a
                  holder explains.
                properties:
                  names:
                    default: 10
                    description: Names is how many record sets may go, and at how
                      many names.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  perNamespace:
                    description: |-
                      PerNamespace applies the limits also to each namespace's own names, so that a small
                      team in a large zone cannot lose all that it has.
                    type: boolean
                  percent:
                    default: 30
                    description: Percent is how much of the zone's record sets may
                      go, and at how much of its names.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                type: object
              derivePTR:
                description: |-
                  DerivePTR, on a reverse zone, gives each published address of a balancer or a Node one PTR
                  record. A rule must allow the object's namespace the type PTR.
                type: boolean
              domain:
                description: Domain is the zone's apex, such as example.com.
                maxLength: 254
                minLength: 1
                pattern: ^[^\s.*/:@,;]{1,63}(\.[^\s.*/:@,;]{1,63})*\.?$|^([-/0-9A-Za-z]{1,63}\.)+(in-addr\.arpa|IN-ADDR\.ARPA)\.?$
                type: string
                x-kubernetes-validations:
                - message: domain is immutable; make a new DNSZone
                  rule: self == oldSelf
              failover:
                description: Failover has clusters that pool names watch each other's
                  heartbeats. Give it in each of them.
                properties:
                  heartbeat:
                    description: |-
                      Heartbeat is how often this cluster writes its heartbeat to the zone, at least 1s. The others
                      suspend its shares when three are missed. The default is 30s.
                    type: string
                    x-kubernetes-validations:
                    - message: give a duration of at least 1s
                      rule: duration(self) >= duration('1s')
                type: object
              markers:
                description: |-
                  Markers says how the backend's records are marked as this cluster's. It is needed to
                  take over from ExternalDNS.
                properties:
                  encryptionKeyRef:
                    description: |-
                      EncryptionKeyRef holds ExternalDNS's --txt-encrypt-aes-key: 32 bytes, raw or
                      in base64.
                    properties:
                      key:
                        default: secret
                        description: Key is the key within the Secret.
                        minLength: 1
                        type: string
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  ownerID:
                    description: OwnerID is written into each marker. The default
                      is the --owner-id flag.
                    maxLength: 128
                    pattern: ^[!#-+\--\[\]-~]+( +[!#-+\--\[\]-~]+)*$
                    type: string
                  peerOwnerIDs:
                    description: |-
                      PeerOwnerIDs are other clusters that share names with this one. A set of this cluster
                      may stand beside theirs, under one routing policy and its own set identifier.
                    items:
                      description: OwnerID tells one installation's records from another's.
                      maxLength: 128
                      pattern: ^[!#-+\--\[\]-~]+( +[!#-+\--\[\]-~]+)*$
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  prefix:
                    description: |-
                      Prefix is ExternalDNS's --txt-prefix. Setting it or suffix, even to "",
                      selects ExternalDNS's naming. The default is "_zs-%{record_type}.", which
                      also marks the names that ExternalDNS's naming cannot hold, such as the apex.
                    maxLength: 128
                    type: string
                  previousOwnerIDs:
                    description: |-
                      PreviousOwnerIDs are owners whose records become this cluster's when an object claims
                      them. Until then they are never deleted.
                    items:
                      description: OwnerID tells one installation's records from another's.
                      maxLength: 128
                      pattern: ^[!#-+\--\[\]-~]+( +[!#-+\--\[\]-~]+)*$
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  store:
                    description: |-
                      Store is where the markers are kept: in the Zone, which is the default, or as DNSMarkers
                      in the Cluster. The fields that name and encrypt markers are only for the Zone.
                    enum:
                    - Zone
                    - Cluster
                    type: string
                  suffix:
                    description: Suffix is ExternalDNS's --txt-suffix.
                    maxLength: 128
                    type: string
                  wildcardReplacement:
                    description: |-
                      WildcardReplacement stands for "*" in a marker's name. The default is
                      "_wildcard" with the default naming, and none with ExternalDNS's.
                    maxLength: 63
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set prefix or suffix, not both
                  rule: '!has(self.prefix) || !has(self.suffix) || size(self.prefix)
                    == 0 || size(self.suffix) == 0'
              merge:
                default: OptIn
                description: |-
                  Merge, if Always, pools the targets of all objects that ask for a name, with no
                  opt-in and across namespaces, as ExternalDNS does.
                enum:
                - OptIn
                - Always
                type: string
              nameTemplate:
                description: |-
                  NameTemplate names the objects that ask for no name, in the namespaces that
                  the zone allows. It is a Go template over .Kind, .Name, .Namespace, .Labels,
                  .Annotations, .ObjectMeta, and parts of .Spec and .Status. It gives whole names, as in
                  "{{.Name}}.{{.Namespace}}.example.com".
                maxLength: 1024
                type: string
              paused:
                description: Paused stops all writes and deletions of records. The
                  condition Paused says how many changes wait.
                type: boolean
              policy:
                default: Sync
                description: |-
                  Policy, if UpsertOnly, never removes a name or a type. A name that is no longer asked for keeps
                  its records, and stays with its namespace.
                enum:
                - Sync
                - UpsertOnly
                type: string
              reserveFor:
                default: 10m
                description: |-
                  ReserveFor is how long a freed name is kept for the namespace that held it. The
                  records that a new DNSZone finds, as in a rebuilt cluster, wait as long for their holders.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: reserveFor must be a duration such as 0s or 10m
                  rule: duration(self) >= duration('0s')
              select:
                description: |-
                  Select says which objects the zone looks at. Any other object asks nothing of it, and is
                  not refused. The default is all.
                properties:
                  annotationPrefix:
                    description: |-
                      AnnotationPrefix is read in place of ExternalDNS's two prefixes, as with its flag
                      --annotation-prefix. Zonesmith's own prefix is read in any case.
                    maxLength: 254
                    pattern: ^[^\s/]+/$
                    type: string
                  annotationSelector:
                    description: AnnotationSelector selects objects by their annotations.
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
                    description: ExcludeNameRegex leaves out the names that it matches.
                    maxLength: 1024
                    type: string
                  gatewayClasses:
                    description: GatewayClasses selects among the Gateways of the
                      Gateway API.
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
                    description: HostNetworkPodsOnly leaves out the Pods that are
                      not in their Node's network.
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
                    description: IngressHosts lists the parts of an Ingress that names
                      are taken from. The default is all three.
                    items:
                      description: IngressHosts is a part of an Ingress that has names.
                      enum:
                      - Rules
                      - TLS
                      - Annotation
                      type: string
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  kinds:
                    description: Kinds lists words of --sources, and names of DNSSources.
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
                    description: Namespaces lists the namespaces of the objects. It
                      has no effect on Nodes.
                    items:
                      maxLength: 63
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  serviceTypes:
                    description: ServiceTypes selects among Services.
                    items:
                      description: Service Type string describes ingress methods for
                        a service
                      enum:
                      - ClusterIP
                      - NodePort
                      - LoadBalancer
                      - ExternalName
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              targets:
                description: Targets filters or replaces the targets that objects
                  bring.
                properties:
                  clusterIPs:
                    description: |-
                      ClusterIPs points the hostname of a ClusterIP Service at its cluster IPs, as the flag
                      --publish-internal-services does for all zones.
                    type: boolean
                  default:
                    description: Default lists addresses, or one host name, for the
                      objects that have no address of their own.
                    items:
                      maxLength: 254
                      type: string
                    maxItems: 100
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  excludeCIDRs:
                    description: ExcludeCIDRs leaves out the addresses that lie in
                      one of these ranges.
                    items:
                      description: CIDR is a range of addresses, such as 192.0.2.0/24.
                      format: cidr
                      maxLength: 49
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  includeCIDRs:
                    description: IncludeCIDRs leaves out the addresses that lie in
                      none of these ranges, and all host names.
                    items:
                      description: CIDR is a range of addresses, such as 192.0.2.0/24.
                      format: cidr
                      maxLength: 49
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  replace:
                    description: Replace gives the default to every object, also to
                      those that have an address.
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
                description: |-
                  View tells apart zones that share a domain, such as an internal and a public
                  one. A zone that names none is in the view "default".
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
            required:
            - domain
            type: object
            x-kubernetes-validations:
            - message: markers.prefix is immutable, because records marked the old
                way would look foreign
              rule: self.?markers.?prefix.hasValue() == oldSelf.?markers.?prefix.hasValue()
                && (!self.?markers.?prefix.hasValue() || self.markers.prefix == oldSelf.markers.prefix)
            - message: markers.suffix is immutable, because records marked the old
                way would look foreign
              rule: self.?markers.?suffix.hasValue() == oldSelf.?markers.?suffix.hasValue()
                && (!self.?markers.?suffix.hasValue() || self.markers.suffix == oldSelf.markers.suffix)
            - message: markers.wildcardReplacement is immutable, because records marked
                the old way would look foreign
              rule: self.?markers.?wildcardReplacement.hasValue() == oldSelf.?markers.?wildcardReplacement.hasValue()
                && (!self.?markers.?wildcardReplacement.hasValue() || self.markers.wildcardReplacement
                == oldSelf.markers.wildcardReplacement)
            - message: markers.store is immutable, because records marked the old
                way would look foreign
              rule: (self.?markers.?store.hasValue() && self.markers.store == 'Cluster')
                == (oldSelf.?markers.?store.hasValue() && oldSelf.markers.store ==
                'Cluster') || (self.?markers.?store.hasValue() && self.markers.store
                == 'Cluster') && oldSelf.?backend.?webhook.?text.hasValue() && oldSelf.backend.webhook.text
                == 'None'
            - message: 'view is immutable with markers.store: Cluster, because the
                markers are kept by view'
              rule: '!(oldSelf.?markers.?store.hasValue() && oldSelf.markers.store
                == ''Cluster'') || has(self.view) == has(oldSelf.view) && (!has(self.view)
                || self.view == oldSelf.view)'
            - message: derivePTR needs a domain under in-addr.arpa or ip6.arpa; set
                it on the reverse zone
              rule: '!self.?derivePTR.orValue(false) || self.domain.matches(''(?i)(^|[.])(in-addr|ip6)[.]arpa[.]?$'')'
          status:
            default:
              observedGeneration: -1
            description: DNSZoneStatus is how a zone is doing.
            properties:
              brakedDeletions:
                description: BrakedDeletions is set while the brake holds deletions
                  back.
                properties:
                  count:
                    description: Count is how many names would lose some or all of
                      their record sets.
                    format: int32
                    type: integer
                  names:
                    description: Names lists the first 100 of the names.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  sets:
                    description: Sets is how many record sets would go.
                    format: int32
                    type: integer
                  token:
                    description: |-
                      Token releases exactly this set, as the value of the annotation
                      zonesmith.dev/allow-deletions.
                    type: string
                required:
                - count
                - names
                - token
                type: object
              childZoneHolders:
                description: |-
                  ChildZoneHolders are holders of contested names in this zone's child zones. They keep
                  their names here if a child zone is deleted while Zonesmith is down.
                items:
                  description: ChildZoneHolder is the holder of one record type at
                    a name in a child zone.
                  properties:
                    holder:
                      description: Holder is the object.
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
                      description: Name is the DNS name.
                      type: string
                    type:
                      description: Type is the record type. A stands for all the address
                        types.
                      type: string
                  required:
                  - holder
                  - name
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: |-
                  Conditions holds Ready, and Restoring while the records that a new zone found wait for their holders.
                  Watching is there while a kind cannot be read, and for an hour after a restore of etcd.
                  A built-in zone that notifies secondaries also has SecondariesInSync, a paused zone Paused,
                  and one with spec.failover Failover.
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
              dangling:
                description: Dangling are the records whose targets were given up,
                  in a zone with spec.dangling.
                items:
                  description: DanglingRecord is a record whose target was given up
                    by its owner.
                  properties:
                    foreign:
                      description: Foreign means that the record is someone else's,
                        so Zonesmith does not change it.
                      type: boolean
                    name:
                      description: Name is the record's DNS name.
                      type: string
                    namespace:
                      description: Namespace is the record's. It is absent for a Node's
                        record, and for a foreign one.
                      type: string
                    object:
                      description: Object asks for the record. It is absent if none
                        does.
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
                    owner:
                      description: Owner is who had the target when the record was
                        last found not to dangle.
                      properties:
                        displaced:
                          description: |-
                            Displaced means that the owner's records were still there when others came to answer for the name, or to
                            hide them. The record is not withdrawn.
                          type: boolean
                        kind:
                          description: |-
                            Kind is Service, Ingress, Node or Shared for an address, and Name, Wildcard or Foreign for
                            a name in a zone. A Gateway counts as Ingress.
                          type: string
                        late:
                          description: Late means that the owner got the name only
                            after the record pointed at it. The record is not withdrawn.
                          type: boolean
                        namespace:
                          description: Namespace is the owner's, if it has one.
                          type: string
                      required:
                      - kind
                      type: object
                    problem:
                      description: Problem is Released or Reassigned.
                      type: string
                    since:
                      description: Since is when that owner was found not to have
                        the target any more.
                      format: date-time
                      type: string
                    target:
                      description: Target is the address or the host name.
                      type: string
                    type:
                      description: Type is the record's type. An alias counts as a
                        CNAME.
                      type: string
                    withdrawn:
                      description: Withdrawn means that Zonesmith leaves the target
                        out, once the brake allows it.
                      type: boolean
                  required:
                  - name
                  - owner
                  - problem
                  - target
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              delegation:
                description: |-
                  Delegation is the records that the parent zone needs to delegate to a built-in
                  zone, as lines of a zone file.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              handovers:
                description: |-
                  Handovers are the names that other namespaces may have without waiting for a reservation, by
                  their holders' transfer-to or shared-with. They hold if a holder is deleted while Zonesmith is down.
                items:
                  description: Handover lets other namespaces have a name as soon
                    as the one that has it lets go.
                  properties:
                    from:
                      description: From is the namespace that has the name, or had
                        it last. It is absent for a Node's name.
                      type: string
                    name:
                      description: Name is the DNS name.
                      type: string
                    to:
                      description: To are the namespaces that may have it.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  - to
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              names:
                description: Names is how many names in the backend are this cluster's.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that the status
                  is about. It is -1 until there is a status.
                format: int64
                type: integer
              ownerID:
                description: OwnerID is the owner ID in force.
                type: string
              reservations:
                description: |-
                  Reservations are the freed names that other namespaces must wait for, so that a
                  restart does not forget them. One that has ended stays until the list next changes.
                items:
                  description: Reservation keeps a freed name for the namespace that
                    held it.
                  properties:
                    name:
                      description: Name is the DNS name.
                      type: string
                    namespace:
                      description: Namespace is absent for a name that a Node held.
                      type: string
                    released:
                      description: Released is set by "zonesmith release". The leader
                        then ends the reservation, and removes the item.
                      type: boolean
                    since:
                      description: Since is when the name was freed. The reservation
                        lasts for spec.reserveFor.
                      format: date-time
                      type: string
                  required:
                  - name
                  - since
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              trackedTargets:
                description: |-
                  TrackedTargets records who has the targets of the other records that do not follow an object, so
                  that a change is noticed even if it happens while Zonesmith is down.
                items:
                  description: TrackedTarget is an address or a host name that a record
                    points at, and whose it is.
                  properties:
                    foreign:
                      description: Foreign means that the record is someone else's,
                        so Zonesmith does not change it.
                      type: boolean
                    name:
                      description: Name is the record's DNS name.
                      type: string
                    namespace:
                      description: Namespace is the record's. It is absent for a Node's
                        record, and for a foreign one.
                      type: string
                    owner:
                      description: Owner is who had the target when the record was
                        last found not to dangle.
                      properties:
                        displaced:
                          description: |-
                            Displaced means that the owner's records were still there when others came to answer for the name, or to
                            hide them. The record is not withdrawn.
                          type: boolean
                        kind:
                          description: |-
                            Kind is Service, Ingress, Node or Shared for an address, and Name, Wildcard or Foreign for
                            a name in a zone. A Gateway counts as Ingress.
                          type: string
                        late:
                          description: Late means that the owner got the name only
                            after the record pointed at it. The record is not withdrawn.
                          type: boolean
                        namespace:
                          description: Namespace is the owner's, if it has one.
                          type: string
                      required:
                      - kind
                      type: object
                    since:
                      description: Since is when that owner was found not to have
                        the target any more.
                      format: date-time
                      type: string
                    target:
                      description: Target is the address or the host name.
                      type: string
                    type:
                      description: Type is the record's type. An alias counts as a
                        CNAME.
                      type: string
                  required:
                  - name
                  - owner
                  - target
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
