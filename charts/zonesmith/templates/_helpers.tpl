{{/*
A cluster has one Zonesmith, so names do not depend on the release's. Each of
these takes a list: the root context, and the name of a program.
*/}}

{{- define "zonesmith.selector" -}}
app.kubernetes.io/name: {{ index . 1 }}
app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
{{- end }}

{{- define "zonesmith.labels" -}}
{{ include "zonesmith.selector" . }}
app.kubernetes.io/part-of: zonesmith
{{- end }}

{{/* The metadata of a program's own objects. */}}
{{- define "zonesmith.metadata" -}}
name: {{ index . 1 }}
namespace: {{ (index . 0).Release.Namespace | quote }}
labels:
  {{- include "zonesmith.labels" . | nindent 2 }}
{{- end }}

{{/* Those fields of a map that are not empty. */}}
{{- define "zonesmith.fields" -}}
{{- range $key, $value := . }}
{{- if $value }}
{{ toYaml (dict $key $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Not empty if the object, as lookup returned it, belongs to the release. Takes: root, object. */}}
{{- define "zonesmith.owns" -}}
{{- $release := (index . 0).Release }}
{{- $annotations := dig "metadata" "annotations" dict (index . 1) }}
{{- if and (eq (get $annotations "meta.helm.sh/release-name") $release.Name) (eq (get $annotations "meta.helm.sh/release-namespace") $release.Namespace) }}true{{ end }}
{{- end }}
