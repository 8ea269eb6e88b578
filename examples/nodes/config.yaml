# A configuration for zonesmith-nodes, with every kind of cloud. Keep those that you have.
clouds:
- name: aws
  aws:
    region: us-west-2
    clusterID: prod
  nodeSelector: {example.com/cloud: aws}
- name: azure
  azure:
    subscriptionID: 00000000-0000-0000-0000-000000000000
    resourceGroup: prod-nodes
    userAssignedIdentityID: 11111111-1111-1111-1111-111111111111
- name: gce
  gce:
    project: example-prod
  ipFamilies: [IPv4]
- name: vcenter
  vsphere:
    endpoint: https://vcenter.example.com
    username: nodes@vsphere.local
    passwordFile: /etc/zonesmith/vcenter/password
    externalCIDRs: [203.0.113.0/24]
  nodeSelector: {}
- name: openstack
  openstack:
    cloud: prod
    cloudsFile: /etc/zonesmith/openstack/clouds.yaml
- name: cloudstack
  cloudstack:
    endpoint: https://cloud.example.com/client/api
    apiKeyFile: /etc/zonesmith/cloudstack/api-key
    secretKeyFile: /etc/zonesmith/cloudstack/secret-key
refresh: 5m
volumes: true
deleteNodes:
  enabled: false
  maxPerHour: 10
