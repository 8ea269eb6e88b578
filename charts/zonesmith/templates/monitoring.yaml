{{- $labels := include "zonesmith.labels" (list . "zonesmith") | fromYaml }}
{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: zonesmith
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- merge dict $labels (.labels | default dict) | toYaml | nindent 4 }}
spec:
  # The jobs are zonesmith and zonesmith-nodes.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/part-of: zonesmith
      app.kubernetes.io/component: metrics
  endpoints:
  - {port: metrics, interval: {{ .interval }}}
{{- end }}
{{- end }}
{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: zonesmith
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- merge dict $labels (.labels | default dict) | toYaml | nindent 4 }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | required "the chart lacks files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: zonesmith-dashboard
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- merge dict $labels (.labels | default dict) | toYaml | nindent 4 }}
data:
  zonesmith.json: |
    {{- $.Files.Get "files/dashboard.json" | required "the chart lacks files/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
