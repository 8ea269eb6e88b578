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

{{/* How long the name server outlasts SIGTERM: what args say, or else 15, or 45 behind a load
balancer, whose health checks take up to 30 to notice. Takes the root context. */}}
{{- define "zonesmith.drainSeconds" -}}
{{- $flags := regexFindAll `--dns-drain[= ]\S*` (join " " .Values.args) -1 }}
{{- $duration := last $flags | default (eq .Values.dns.service.type "LoadBalancer" | ternary "--dns-drain=45s" "--dns-drain=15s") | substr (len "--dns-drain=") -1 }}
{{- if not (regexMatch `^(0|([0-9]+(\.[0-9]+)?(h|m|s|ms))+)$` $duration) }}
{{- fail (printf "args has %s; give a duration such as --dns-drain=45s" (last $flags)) }}
{{- end }}
{{- $start := toDate "2006" "2000" }}
{{- ternary (sub (dateModify $duration $start | unixEpoch) (unixEpoch $start)) 0 .Values.dns.enabled }}
{{- end }}

{{/* What Zonesmith reads for each word of --sources that names another project's kinds. */}}
{{- define "zonesmith.optionalSources" -}}
istio-gateway: {group: networking.istio.io, resources: [gateways]}
istio-virtualservice: {group: networking.istio.io, resources: [gateways, virtualservices]}
traefik-proxy: {group: traefik.io, resources: [ingressroutes, ingressroutetcps, ingressrouteudps]}
traefik-legacy: {group: traefik.containo.us, resources: [ingressroutes, ingressroutetcps, ingressrouteudps]}
contour-httpproxy: {group: projectcontour.io, resources: [httpproxies]}
openshift-route: {group: route.openshift.io, resources: [routes]}
kong-tcpingress: {group: configuration.konghq.com, resources: [tcpingresses]}
f5-virtualserver: {group: cis.f5.com, resources: [virtualservers]}
f5-transportserver: {group: cis.f5.com, resources: [transportservers]}
ambassador-host: {group: getambassador.io, resources: [hosts]}
skipper-routegroup: {group: zalando.org, resources: [routegroups]}
{{- end }}

{{/*
The Nodes' port for DNS, or nothing if Kubernetes is to pick. For a new Service it picks one for
UDP and TCP alike, but for one that changes its type it picks two. Takes the root context.
*/}}
{{- define "zonesmith.nodePort" -}}
{{- $service := .Values.dns.service }}
{{- $live := lookup "v1" "Service" .Release.Namespace "zonesmith-dns" }}
{{- if $service.nodePort }}
{{- $service.nodePort }}
{{- else if and $live (ne $service.type "ClusterIP") (dig "spec" "allocateLoadBalancerNodePorts" true $service) (not $service.split) }}
{{- with (first $live.spec.ports).nodePort }}
{{- if not (hasPrefix "v3." $.Capabilities.HelmVersion.Version) }}{{ int . }}{{ end }}
{{- else }}
{{- $free := untilStep 30053 30153 1 }}
{{- range (lookup "v1" "Service" "" "").items }}
{{- range .spec.ports }}{{ $free = without $free (int .nodePort) }}{{ end }}
{{- $free = without $free (int .spec.healthCheckNodePort) }}
{{- end }}
{{- first $free }}
{{- end }}
{{- end }}
{{- end }}
