apiVersion: v2
name: zonesmith
description: DNS names for Kubernetes workloads
type: application
version: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [dns, external-dns, multi-tenancy]
