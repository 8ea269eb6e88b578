# The two kinds of nsx-operator that Zonesmith uses, with only the fields that matter to it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: vpcnetworkconfigurations.crd.nsx.vmware.com}
spec:
  group: crd.nsx.vmware.com
  scope: Cluster
  names: {kind: VPCNetworkConfiguration, plural: vpcnetworkconfigurations}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              dnsZones: {type: array, items: {type: string}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: networkinfos.crd.nsx.vmware.com}
spec:
  group: crd.nsx.vmware.com
  scope: Namespaced
  names: {kind: NetworkInfo, plural: networkinfos}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [vpcs]
        properties:
          allowedDNSDomains: {type: array, items: {type: string}}
          vpcs: {type: array, items: {type: object, properties: {name: {type: string}}}}
