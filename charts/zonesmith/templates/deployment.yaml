{{- /* Webhook providers take 8080 and 8888, and share the Pod's ports. */}}
{{- $program := dict "root" . "name" "zonesmith" "values" .Values "metricsPort" 7979 "healthPort" 7980 }}
{{- /* zonesmith migrate carries over ExternalDNS's port for metrics. */}}
{{- range .Values.args }}
{{- if regexMatch "^--metrics-address=.*:[0-9]+$" . }}
{{- $_ := set $program "metricsPort" (splitList ":" . | last | atoi) }}
{{- end }}
{{- end }}
{{- $drain := include "zonesmith.drainSeconds" . | atoi }}
{{- $_ := set $program "drainSeconds" $drain }}
{{- $id := list . "zonesmith" }}
{{- $volumes := .Values.volumes | default list }}
{{- include "zonesmith.companions" $program }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "zonesmith.metadata" $id | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if eq .Values.dns.service.type "LoadBalancer" }}
  # A load balancer is as slow to find a new replica as to miss an old one.
  minReadySeconds: {{ min $drain 120 }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "zonesmith.selector" $id | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "zonesmith.podLabels" $program | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "zonesmith.pod" $program | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $drain 15 | max 30 }}
      containers:
      - name: zonesmith
        args:
        - run
        {{- if .Values.dns.enabled }}
        - --dns-address=:5353
        # Queries keep coming until every proxy has heard that the Pod is stopping.
        - --dns-drain={{ $drain }}s
        {{- else }}
        - --dns-address=0
        {{- end }}
        {{- include "zonesmith.args" $program | nindent 8 }}
        {{- include "zonesmith.container" $program | nindent 8 }}
        {{- /* Even with the name server off: if Helm 3 adds two ports of one number, it merges them. */}}
        - {name: dns, containerPort: 5353, protocol: UDP}
        - {name: dns-tcp, containerPort: 5353, protocol: TCP}
        {{- with include "zonesmith.fields" (pick .Values "env" "volumeMounts") }}
        {{- trim . | nindent 8 }}
        {{- end }}
      {{- if or .Values.webhook.image .Values.sidecars }}
      # A sidecar starts before Zonesmith, and stops after its last write.
      initContainers:
      {{- end }}
      {{- range .Values.sidecars }}
      {{- $defaults := dict "restartPolicy" "Always" "securityContext" (include "zonesmith.restricted" . | fromYaml) }}
      {{- mergeOverwrite $defaults . | list | toYaml | nindent 6 }}
      {{- end }}
      {{- if .Values.webhook.image }}
      {{- $volumes = append $volumes (dict "name" "no-token" "emptyDir" dict) }}
      {{- with .Values.webhook }}
      - name: webhook
        restartPolicy: Always
        imagePullPolicy: {{ $.Values.imagePullPolicy }}
        {{- include "zonesmith.fields" (pick . "image" "command" "args" "env" "envFrom" "resources") | trim | nindent 8 }}
        securityContext:
          {{- mergeOverwrite (include "zonesmith.restricted" . | fromYaml) (.securityContext | default dict) | toYaml | nindent 10 }}
        volumeMounts:
        # This keeps Zonesmith's token out of the provider's reach.
        - {name: no-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
        {{- with .volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      {{- end }}
      {{- with include "zonesmith.fields" (dict "volumes" $volumes "tolerations" .Values.tolerations) }}
      {{- trim . | nindent 6 }}
      {{- end }}
