apiVersion: v2
name: zonesmith
description: DNS names for Kubernetes workloads
type: application
# A release packages the chart with the version of its tag.
version: 0.2.0
kubeVersion: ">=1.29.0-0"
keywords: [dns, external-dns, multi-tenancy]
