{{- if .Values.nodes.enabled }}
{{- $nodes := .Values.nodes }}
{{- if not (dig "config" "clouds" list $nodes) }}
{{- fail "nodes.config.clouds is empty; list a cloud, as in [{name: aws, aws: {region: us-west-2}}]" }}
{{- end }}
{{- $program := dict "root" . "name" "zonesmith-nodes" "values" $nodes "metricsPort" $nodes.metricsPort "healthPort" $nodes.healthPort }}
{{- $id := list . "zonesmith-nodes" }}
{{- $env := $nodes.env | default list }}
{{- with $nodes.apiServer.host }}
{{- $env = append $env (dict "name" "KUBERNETES_SERVICE_HOST" "value" .) }}
{{- $env = append $env (dict "name" "KUBERNETES_SERVICE_PORT" "value" (toString $nodes.apiServer.port)) }}
{{- end }}
{{- include "zonesmith.companions" $program }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "zonesmith.metadata" $id | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml $nodes.config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "zonesmith.metadata" $id | nindent 2 }}
spec:
  replicas: {{ $nodes.replicas }}
  strategy:
    # On the host's network a further Pod may find no Node with the ports free.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels:
      {{- include "zonesmith.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "zonesmith.podLabels" $program | nindent 8 }}
      annotations:
        {{- /* The file is read only at start. */}}
        {{- merge (dict "checksum/config" (toYaml $nodes.config | sha256sum)) ($nodes.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      {{- include "zonesmith.pod" $program | nindent 6 }}
      {{- if $nodes.hostNetwork }}
      hostNetwork: true
      dnsPolicy: Default
      {{- end }}
      tolerations:
      - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists}
      # After a whole cluster was stopped, every Node may have this until it is lifted.
      - {key: node.cloudprovider.kubernetes.io/shutdown, operator: Exists}
      - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}
      {{- if $nodes.hostNetwork }}
      - {key: node.kubernetes.io/network-unavailable, operator: Exists}
      {{- end }}
      - {key: node-role.kubernetes.io/control-plane, operator: Exists}
      - {key: CriticalAddonsOnly, operator: Exists}
      {{- with $nodes.tolerations }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
      - name: zonesmith-nodes
        command: [zonesmith-nodes]
        args:
        - --config=/etc/zonesmith-nodes/config.yaml
        {{- include "zonesmith.args" $program | nindent 8 }}
        {{- include "zonesmith.container" $program | nindent 8 }}
        {{- with $env }}
        env:
        {{- toYaml . | nindent 8 }}
        {{- end }}
        volumeMounts:
        - {name: config, mountPath: /etc/zonesmith-nodes, readOnly: true}
        {{- with $nodes.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
      - {name: config, configMap: {name: zonesmith-nodes}}
      {{- with $nodes.volumes }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- end }}
