{{- if .Values.dns.enabled }}
{{- $service := .Values.dns.service }}
{{- $spec := deepCopy ($service.spec | default dict) }}
{{- if ne $service.type "ClusterIP" }}
{{- /* Views go by the client's address, which a hop through another Node would replace. */}}
{{- $spec = merge $spec (dict "externalTrafficPolicy" "Local") }}
{{- else if $service.nodePort }}
{{- fail "dns.service.nodePort is set, and a ClusterIP Service has none; set dns.service.type to NodePort or LoadBalancer" }}
{{- end }}
{{- $nodePort := include "zonesmith.nodePort" . | int }}
{{- if and $nodePort (hasPrefix "v3." .Capabilities.HelmVersion.Version) }}
{{- /* Helm 3 tells a Service's ports apart by number alone, and both are 53. */}}
{{- range dig "spec" "ports" list (lookup "v1" "Service" .Release.Namespace "zonesmith-dns") }}
{{- if ne (int .nodePort) $nodePort }}
{{- fail (printf "Helm 3 would set dns.service.nodePort for UDP alone. First set it on both ports with `kubectl -n %s edit service zonesmith-dns`, or use Helm 4" $.Release.Namespace) }}
{{- end }}
{{- end }}
{{- end }}
{{- $udp := dict "name" "dns" "targetPort" "dns" "protocol" "UDP" }}
{{- $tcp := dict "name" "dns-tcp" "targetPort" "dns-tcp" "protocol" "TCP" }}
{{- $services := dict "zonesmith-dns" (list $udp $tcp) }}
{{- if $service.split }}
{{- if $nodePort }}
{{- fail "two Services cannot have one node port; leave out dns.service.nodePort or dns.service.split" }}
{{- end }}
{{- $services = dict "zonesmith-dns" (list $udp) "zonesmith-dns-tcp" (list $tcp) }}
{{- end }}
{{- range $name, $ports := $services }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- include "zonesmith.labels" (list $ "zonesmith") | nindent 4 }}
  annotations:
    {{- /* A client-side apply also tells ports apart by number alone. */}}
    {{- merge (dict) ($service.annotations | default dict) (dict "argocd.argoproj.io/sync-options" "ServerSideApply=true") | toYaml | nindent 4 }}
spec:
  type: {{ $service.type }}
  {{- with $spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  selector:
    {{- include "zonesmith.selector" (list $ "zonesmith") | nindent 4 }}
  ports:
  {{- range $ports }}
  - {name: {{ .name }}, port: 53, targetPort: {{ .targetPort }}, protocol: {{ .protocol }}{{ with $nodePort }}, nodePort: {{ . }}{{ end }}}
  {{- end }}
{{- end }}
{{- end }}
