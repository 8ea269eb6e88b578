{{- if .Values.dns.enabled }}
{{- $service := .Values.dns.service }}
{{- $spec := deepCopy ($service.spec | default dict) }}
{{- if ne $service.type "ClusterIP" }}
{{- /* Views go by the client's address, which a hop through another Node would replace. */}}
{{- $spec = merge $spec (dict "externalTrafficPolicy" "Local") }}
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
  - {name: dns, port: 53, targetPort: dns, protocol: UDP}
  - {name: dns-tcp, port: 53, targetPort: dns-tcp, protocol: TCP}
{{- end }}
