---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: dnsmarkers.zonesmith.dev
spec:
  group: zonesmith.dev
  names:
    categories:
    - zonesmith
    kind: DNSMarker
    listKind: DNSMarkerList
    plural: dnsmarkers
    singular: dnsmarker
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
    - jsonPath: .spec.sets[0].holder.namespace
      name: Holder-Namespace
      type: string
    - jsonPath: .spec.sets[0].holder.name
      name: Holder
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DNSMarker says whose the records of one name are, in a zone with markers.store: Cluster. It lies
          in Zonesmith's own namespace, and only Zonesmith writes it.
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
            description: DNSMarkerSpec is the markers of one name.
            properties:
              domain:
                description: Domain is the apex of the zone that the name is in.
                type: string
              name:
                description: Name is the whole name, in lower-case ASCII and without
                  the final dot.
                type: string
              sets:
                description: Sets has an item for each record set that has an owner.
                items:
                  description: MarkedSet gives a record set an owner, as long as all
                    its records are among the listed values.
                  properties:
                    earlierValues:
                      description: EarlierValues are those that the set may still
                        have if that write failed.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    holder:
                      description: Holder is the object that holds the set.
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
                    ownerID:
                      description: OwnerID is that of the installation that wrote
                        the set.
                      type: string
                    setIdentifier:
                      description: SetIdentifier is that of the set, if it has one.
                      type: string
                    type:
                      description: Type is the records' type.
                      type: string
                    values:
                      description: Values are the records that were last written,
                        in zone file syntax.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - ownerID
                  - type
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              view:
                description: View is that zone's view.
                type: string
            required:
            - domain
            - name
            - sets
            - view
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
