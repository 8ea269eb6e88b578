package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// This file renders, of ExternalDNS's own chart and of Bitnami's, as much as bears on a
// translation. Where both have a key it means the same, so one table serves both.

// valueFlags has the flag for each key that gives one flag for each of its items.
var valueFlags = map[string]string{
	"sources": "source", "policy": "policy", "registry": "registry", "interval": "interval", "triggerLoopOnEvent": "events",
	"logLevel": "log-level", "logFormat": "log-format", "dryRun": "dry-run",
	"txtOwnerId": "txt-owner-id", "txtPrefix": "txt-prefix", "txtSuffix": "txt-suffix",
	"domainFilters": "domain-filter", "excludeDomains": "exclude-domains",
	"regexDomainFilter": "regex-domain-filter", "regexDomainExclusion": "regex-domain-exclusion",
	"zoneNameFilters": "zone-name-filter", "zoneIdFilters": "zone-id-filter",
	"namespace": "namespace", "gatewayNamespace": "gateway-namespace", "enableGatewayListenerSets": "gateway-listener-sets",
	"labelFilter": "label-filter", "annotationFilter": "annotation-filter", "annotationPrefix": "annotation-prefix",
	"serviceTypeFilter": "service-type-filter", "ingressClassFilters": "ingress-class",
	"managedRecordTypes": "managed-record-types", "managedRecordTypesFilters": "managed-record-types",
	"fqdnTemplates": "fqdn-template", "combineFQDNAnnotation": "combine-fqdn-annotation",
	"publishInternalServices": "publish-internal-services", "publishHostIP": "publish-host-ip",
	"crd.apiversion": "crd-source-apiversion", "crd.kind": "crd-source-kind",
}

// FromValues returns what a chart renders. Bitnami says that it is known to be theirs.
func FromValues(name, namespace string, v Values, bitnami bool) (Installation, error) {
	v = Values{"sources": []any{"service", "ingress"}, "policy": "upsert-only"}.overlay(v)
	provider := cmp.Or(v.text("provider.name", "provider"), "aws")
	in := Installation{Name: cmp.Or(v.text("fullnameOverride"), name), Namespace: cmp.Or(v.text("namespaceOverride"), namespace), files: map[string]string{}}
	c := corev1.Container{Name: program, Args: append(flagsOf(v, valueFlags), "--provider="+provider)}
	if tag := v.text("image.tag"); tag != "" {
		c.Image = cmp.Or(v.text("image.repository"), "registry.k8s.io/external-dns/external-dns") + ":" + tag
	}
	if v.text("namespaced") == "true" || v.text("watchReleaseNamespace") == "true" {
		watched := cmp.Or(v.text("sourceNamespace"), in.Namespace)
		if watched == "" {
			return in, errors.New("the values limit ExternalDNS to its own namespace, and do not name it; give it with -n")
		}
		c.Args = append(c.Args, "--namespace="+watched)
	}
	if v.text("ignoreHostnameAnnotation") == "true" && v.text("fqdnTemplates") != "" {
		c.Args = append(c.Args, "--ignore-hostname-annotation")
	}
	if bitnami = bitnami || v.at(strings.TrimSuffix(provider, "-private-dns")) != nil || strings.Contains(c.Image, "bitnami"); bitnami {
		in.addBitnamiProvider(&c, provider, v)
	}
	c.Args = withExtraArgs(c.Args, v.at("extraArgs"), bitnami)
	if args := v.texts("args"); args != nil {
		c.Args = args
	}
	if v.text("secretConfiguration.enabled") == "true" {
		files, _ := v.at("secretConfiguration.data").(map[string]any)
		for name, text := range files {
			if v.text("secretConfiguration.subPath") == name {
				name = ""
			}
			in.files[path.Join(v.text("secretConfiguration.mountPath"), name)] = fmt.Sprint(text)
		}
	}
	return in, in.completePod(c, provider, v)
}

// completePod adds the values that are parts of a Pod.
func (in *Installation) completePod(c corev1.Container, provider string, v Values) error {
	var env [3][]corev1.EnvVar
	var others [2][]corev1.Container
	var mounts []corev1.VolumeMount
	var volumes []corev1.Volume
	webhook := corev1.Container{Name: "webhook", Args: v.texts("provider.webhook.args")}
	if err := cmp.Or(
		decode(v, "env", &env[0]), decode(v, "extraEnv", &env[1]), decode(v, "extraEnvVars", &env[2]), decode(v, "envFrom", &c.EnvFrom),
		decode(v, "extraVolumeMounts", &mounts), decode(v, "extraVolumes", &volumes),
		decode(v, "extraContainers", &others[0]), decode(v, "sidecars", &others[1]), decode(v, "initContainers", &in.Pod.Spec.InitContainers),
		decode(v, "provider.webhook.env", &webhook.Env), decode(v, "provider.webhook.extraVolumeMounts", &webhook.VolumeMounts),
		decode(v, "provider.webhook.securityContext", &webhook.SecurityContext), decode(v, "provider.webhook.resources", &webhook.Resources),
	); err != nil {
		return err
	}
	in.accountAnnotations, in.Pod.Labels, in.Pod.Annotations = v.textMap("serviceAccount.annotations"), v.textMap("podLabels"), v.textMap("podAnnotations")
	in.Pod.Spec.ServiceAccountName = v.text("serviceAccount.name")
	in.Pod.Spec.Volumes = append(in.Pod.Spec.Volumes, volumes...)
	c.Env, c.VolumeMounts = slices.Concat(c.Env, env[0], env[1], env[2]), append(c.VolumeMounts, mounts...)
	if name := v.text("extraEnvVarsCM"); name != "" {
		c.EnvFrom = append(c.EnvFrom, corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}})
	}
	if name := v.text("extraEnvVarsSecret"); name != "" {
		c.EnvFrom = append(c.EnvFrom, corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}})
	}
	in.Pod.Spec.Containers = []corev1.Container{c}
	if image := v.text("provider.webhook.image.repository"); image != "" && provider == "webhook" {
		webhook.Image = strings.TrimSuffix(image+":"+v.text("provider.webhook.image.tag"), ":")
		in.Pod.Spec.Containers = append(in.Pod.Spec.Containers, webhook)
	}
	in.Pod.Spec.Containers = slices.Concat(in.Pod.Spec.Containers, others[0], others[1])
	return nil
}

// textMap reads labels or annotations.
func (v Values) textMap(path string) map[string]string {
	entries, _ := v.at(path).(map[string]any)
	texts := map[string]string{}
	for key, value := range entries {
		texts[key] = strings.Join(scalars(value), ",")
	}
	return texts
}

// flagsOf leaves out a key that is false, as the charts do.
func flagsOf(v Values, table map[string]string) (args []string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		for _, text := range v.texts(key) {
			if text != "false" {
				args = append(args, "--"+table[key]+"="+text)
			}
		}
	}
	return args
}

// withExtraArgs takes a list of arguments, or a map from flags to their values.
func withExtraArgs(args []string, extra any, bitnami bool) []string {
	flags, isMap := extra.(map[string]any)
	if !isMap {
		return append(args, scalars(extra)...)
	}
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		texts := scalars(flags[flag])
		// Bitnami's chart gives the bare flag for any value that is empty or false.
		if flags[flag] == nil || bitnami && (texts == nil || flags[flag] == false) {
			args = append(args, "--"+flag)
			continue
		}
		for _, text := range texts {
			args = append(args, "--"+flag+"="+text)
		}
	}
	return args
}
