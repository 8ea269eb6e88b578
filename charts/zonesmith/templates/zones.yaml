{{- range $name, $spec := .Values.zones }}
{{- $digest := toJson $spec | sha256sum }}
{{- if and $.Release.IsInstall (hasPrefix "v3." $.Capabilities.HelmVersion.Version) }}
{{- $kept := dig "metadata" "annotations" "checksum/spec" $digest (lookup "zonesmith.dev/v1alpha1" "DNSZone" "" $name) }}
{{- if ne $kept $digest }}
{{- fail (printf "the DNSZone %s is left from a release with other values, and Helm 3 would adopt it without changing it. Install with those values and then upgrade, or first run `kubectl delete dnszone %[1]s`, which keeps its records" $name) }}
{{- end }}
{{- end }}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "zonesmith.labels" (list $ "zonesmith") | nindent 4 }}
  annotations:
    checksum/spec: {{ quote $digest }}
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
