{{- if .Values.dns.enabled }}
{{- $service := .Values.dns.service }}
{{- $spec := deepCopy ($service.spec | default dict) }}
{{- if ne $service.type "ClusterIP" }}
{{- /* Views go by the client's address, which a hop through another Node would replace. */}}
{{- $spec = merge $spec (dict "externalTrafficPolicy" "Local") }}
{{- else if $service.nodePort }}
{{- fail "dns.service.nodePort is set, and a ClusterIP Service has none; set dns.service.type to NodePort or LoadBalancer" }}
{{- end }}
{{- if and $service.nodePort (hasPrefix "v3." .Capabilities.HelmVersion.Version) }}
{{- /* Helm 3 tells a Service's ports apart by number alone, and both are 53. */}}
{{- range dig "spec" "ports" list (lookup "v1" "Service" .Release.Namespace "zonesmith-dns") }}
{{- if ne (int .nodePort) (int $service.nodePort) }}
{{- fail (printf "Helm 3 would set dns.service.nodePort for UDP alone. First set it on both ports with `kubectl -n %s edit service zonesmith-dns`, or use Helm 4" $.Release.Namespace) }}
{{- end }}
{{- end }}
{{- end -}}
apiVersion: v1
kind: Service
metadata:
  name: zonesmith-dns
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "zonesmith.labels" (list . "zonesmith") | nindent 4 }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  {{- with $spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  selector:
    {{- include "zonesmith.selector" (list . "zonesmith") | nindent 4 }}
  ports:
  - {name: dns, port: 53, targetPort: dns, protocol: UDP{{ with $service.nodePort }}, nodePort: {{ . }}{{ end }}}
  - {name: dns-tcp, port: 53, targetPort: dns-tcp, protocol: TCP{{ with $service.nodePort }}, nodePort: {{ . }}{{ end }}}
{{- end }}
