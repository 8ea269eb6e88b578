{{- /*
Helm creates what is in crds/ before all else, so a first install can have zones. But
it never upgrades that. So the same files are part of the release too. They carry the
marks of the release zonesmith in zonesmith-system, which lets it adopt them at once.

A CRD that is not the release's own is left alone, and only checked. With no cluster
to look at, as under Argo CD, nothing is rendered: it applies crds/ itself.
*/}}
{{- range $path, $_ := ternary (.Files.Glob "crds/*.yaml") dict .Values.crds.upgrade }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $live := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- if or (include "zonesmith.owns" (list $ $live)) (and (not $live) $.Release.IsUpgrade) }}
---
{{ toYaml $crd }}
{{- else if and $live (ne (toJson (last $live.spec.versions).schema) (toJson (last $crd.spec.versions).schema)) }}
{{- fail (printf "the CRD %s differs from the chart's, and this release does not own it. Run `kubectl apply --server-side --force-conflicts -f charts/zonesmith/crds` first, or set crds.upgrade=false to leave it as it is" $crd.metadata.name) }}
{{- end }}
{{- end }}
