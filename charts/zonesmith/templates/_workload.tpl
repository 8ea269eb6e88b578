{{/*
What the two programs have in common. Each of these takes a dict:

  root          the root context
  name          the program's
  values        its part of the values
  metricsPort, healthPort
  drainSeconds  how long it answers after SIGTERM, if it does
*/}}

{{/* Its account, metrics Service and disruption budget. */}}
{{- define "zonesmith.companions" -}}
{{- $id := list .root .name -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "zonesmith.metadata" $id | nindent 2 }}
  {{- with .values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .name }}-metrics
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- include "zonesmith.labels" $id | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  # An unready replica is the one to look at.
  publishNotReadyAddresses: true
  selector:
    {{- include "zonesmith.selector" $id | nindent 4 }}
  ports:
  - {name: metrics, port: {{ .metricsPort }}, targetPort: metrics, protocol: TCP}
{{- if gt (int .values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "zonesmith.metadata" $id | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "zonesmith.selector" $id | nindent 6 }}
{{- end }}
{{- end }}

{{- define "zonesmith.podLabels" -}}
{{ merge (include "zonesmith.labels" (list .root .name) | fromYaml) (.values.podLabels | default dict) | toYaml }}
{{- end }}

{{/* Fields of its Pod's spec. */}}
{{- define "zonesmith.pod" -}}
serviceAccountName: {{ .name }}
enableServiceLinks: false
securityContext:
  {{- $restricted := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
  {{- mergeOverwrite $restricted (.values.podSecurityContext | default dict) | toYaml | nindent 2 }}
nodeSelector:
  {{- merge (dict "kubernetes.io/os" "linux") (.values.nodeSelector | default dict) | toYaml | nindent 2 }}
topologySpreadConstraints:
{{- with .values.topologySpreadConstraints }}
{{ toYaml . }}
{{- else }}
{{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
- topologyKey: {{ . }}
  maxSkew: 1
  whenUnsatisfiable: ScheduleAnyway
  # In a rollout the Pods that are about to go must not count.
  matchLabelKeys: [pod-template-hash]
  labelSelector:
    matchLabels:
      {{- include "zonesmith.selector" (list $.root $.name) | nindent 6 }}
{{- end }}
{{- end }}
{{- include "zonesmith.fields" (pick .root.Values "imagePullSecrets") }}
{{- include "zonesmith.fields" (pick .values "priorityClassName" "affinity") }}
{{- end }}

{{/* Fields of its container, ending in the list of its ports. */}}
{{- define "zonesmith.container" -}}
image: {{ required "image is not set, and none is published. Run `make push IMAGE=REGISTRY/zonesmith:TAG`, and add `--set image=REGISTRY/zonesmith:TAG`" .root.Values.image | quote }}
imagePullPolicy: {{ .root.Values.imagePullPolicy }}
securityContext:
  {{- include "zonesmith.restricted" . | nindent 2 }}
livenessProbe:
  httpGet: {path: /healthz, port: health}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: health}
  periodSeconds: 2
  timeoutSeconds: 2
  {{- with .drainSeconds }}
  # /readyz fails all through the drain. Once that counts, a Node with no other replica
  # drops the queries that a load balancer still sends it.
  failureThreshold: {{ div . 2 | add 2 | max 3 }}
  {{- end }}
# A failed start is one line that says what to do.
terminationMessagePolicy: FallbackToLogsOnError
{{- include "zonesmith.fields" (pick .values "resources" "envFrom") }}
ports:
- {name: metrics, containerPort: {{ .metricsPort }}, protocol: TCP}
- {name: health, containerPort: {{ .healthPort }}, protocol: TCP}
{{- end }}

{{/* Its flags: those that the rest of the chart relies on, then the user's. */}}
{{- define "zonesmith.args" -}}
- --system-namespace={{ .root.Release.Namespace }}
- --metrics-address=:{{ .metricsPort }}
- --health-address=:{{ .healthPort }}
{{- range .values.args }}
{{- if regexMatch (printf "^--metrics-address=.*:%d$" (int $.metricsPort)) . }}
{{- /* It is above already, on every address, so that it can be scraped. */}}
{{- else if regexMatch "^--(system-namespace|(dns|metrics|health)-address|config|leader-elect)(=|$)" . }}
{{- fail (printf "the args of %s have %s, which is the chart's to set; leave it out" $.name .) }}
{{- else }}
- {{ quote . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "zonesmith.restricted" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/* A binding of a role to an account. Takes: root, the account, Role or ClusterRole, the role's name. */}}
{{- define "zonesmith.binding" -}}
{{- $namespace := (index . 0).Release.Namespace -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ index . 2 }}Binding
metadata:
  name: {{ index . 3 }}
  {{- if eq (index . 2) "Role" }}
  namespace: {{ quote $namespace }}
  {{- end }}
  labels:
    {{- include "zonesmith.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 2 }}, name: {{ index . 3 }}}
subjects:
- {kind: ServiceAccount, namespace: {{ quote $namespace }}, name: {{ index . 1 }}}
{{- end }}
