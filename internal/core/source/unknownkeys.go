package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/spelling"
)

// knownKeys are the annotations of ours. A test compares them with the constants in api/.
var knownKeys = []string{
	v1alpha1.AnnotationHostname, v1alpha1.AnnotationInternalHostname, v1alpha1.AnnotationTarget, v1alpha1.AnnotationTTL,
	v1alpha1.AnnotationSkip, v1alpha1.AnnotationController, v1alpha1.AnnotationAccess, v1alpha1.AnnotationEndpointsType,
	v1alpha1.AnnotationIngressHostnameSource, v1alpha1.AnnotationGatewayHostnameSource, v1alpha1.AnnotationSetIdentifier,
	v1alpha1.AnnotationAlias, v1alpha1.AnnotationRecordType, v1alpha1.AnnotationTopology, v1alpha1.AnnotationView, v1alpha1.AnnotationShared,
	v1alpha1.AnnotationSharedWith, v1alpha1.AnnotationAllowDeletions, v1alpha1.AnnotationResync,
	v1alpha1.AnnotationTransferTo, v1alpha1.AnnotationPaused, v1alpha1.AnnotationIngress,
	v1alpha1.AnnotationHealth, v1alpha1.AnnotationHealthPort, v1alpha1.AnnotationHealthPath, v1alpha1.AnnotationPriority, v1alpha1.AnnotationWeight,

	v1alpha1.AnnotationAWSWeight, v1alpha1.AnnotationAWSRegion, v1alpha1.AnnotationAWSFailover,
	v1alpha1.AnnotationAWSGeolocationContinent, v1alpha1.AnnotationAWSGeolocationCountry, v1alpha1.AnnotationAWSGeolocationSubdivision,
	v1alpha1.AnnotationAWSGeoproximityRegion, v1alpha1.AnnotationAWSGeoproximityLocalZoneGroup,
	v1alpha1.AnnotationAWSGeoproximityCoordinates, v1alpha1.AnnotationAWSGeoproximityBias,
	v1alpha1.AnnotationAWSMultiValueAnswer, v1alpha1.AnnotationAWSHealthCheckID, v1alpha1.AnnotationAWSEvaluateTargetHealth,
	v1alpha1.AnnotationAWSTargetHostedZone, v1alpha1.AnnotationAWSHostedZoneID,
	v1alpha1.AnnotationCloudflareProxied, v1alpha1.AnnotationCloudflareRecordComment, v1alpha1.AnnotationCloudflareTags,
	v1alpha1.AnnotationCloudflareCustomHostname, v1alpha1.AnnotationCloudflareRegionKey, v1alpha1.AnnotationAzureTags,
}

// cloudKey is written on Nodes by zonesmith-nodes, and never by people.
const cloudKey = v1alpha1.Prefix + "cloud"

// UnknownKeys returns a warning for each annotation that seems meant for Zonesmith and that
// Zonesmith does not read, with the nearest real key.
func UnknownKeys(annotations map[string]string) (warnings []claim.Problem) {
	for key := range annotations {
		if warning := checkKey(key); !warning.None() {
			warnings = append(warnings, warning)
		}
	}
	slices.SortFunc(warnings, func(a, b claim.Problem) int { return strings.Compare(a.Message, b.Message) })
	return warnings
}

// checkKeys warns even if the object asks for no name, since a mistyped key may be why it does not.
func (b *builder) checkKeys(obj Object) {
	for _, warning := range UnknownKeys(obj.GetAnnotations()) {
		b.warn(warning)
	}
	for _, key := range []string{v1alpha1.AnnotationHostname, v1alpha1.AnnotationInternalHostname} {
		if _, prefix := (annotations{obj.GetLabels()}).lookup(key); prefix != "" {
			b.warn(claim.Problemf(v1alpha1.CauseInvalidAnnotation,
				"the label %q is ignored; move it to metadata.annotations", respell(key, prefix)))
		}
	}
}

func checkKey(key string) claim.Problem {
	// Without a slash, as in zonesmith.dev.hostname, the name is what follows the last dot.
	end := strings.IndexByte(key, '/')
	if end < 0 {
		end = strings.LastIndexByte(key, '.')
	}
	prefix, name := key[:end+1], key[end+1:]
	meant := meantPrefix(prefix)
	if meant == "" || key == cloudKey {
		return claim.Problem{}
	}
	ours := v1alpha1.Prefix + name
	if (slices.Contains(knownKeys, ours) || strings.HasPrefix(ours, v1alpha1.AnnotationPrefixWebhook)) && slices.Contains(Prefixes(ours), prefix) {
		return claim.Problem{}
	}
	nearest := nearestKey(name)
	if meant != v1alpha1.Prefix && (nearest == "" || !slices.Contains(Prefixes(nearest), meant)) {
		// ExternalDNS has keys of its own, and may get more.
		return claim.Problem{}
	}
	if _, isProviders := providerKey(key); isProviders {
		return unknownProviderKey(ours)
	}
	if nearest != "" {
		nearest = respell(nearest, meant)
	}
	return unknownKey(key, nearest)
}

// meantPrefix returns the prefix that is read and that this one is or resembles, or "".
func meantPrefix(prefix string) string {
	// Most prefixes fail the test of their first letter, which spares them the costly one.
	switch prefix = strings.ToLower(prefix); {
	case strings.HasPrefix(prefix, "zonesmith"), strings.HasSuffix(prefix, "."+v1alpha1.Prefix),
		strings.HasPrefix(prefix, "z") && spelling.Distance(prefix, v1alpha1.Prefix) <= 2:
		return v1alpha1.Prefix
	case prefix == v1alpha1.PrefixExternalDNS:
		return prefix
	case strings.HasPrefix(prefix, "external-dns"), strings.HasPrefix(prefix, "externaldns"),
		strings.HasPrefix(prefix, "ex") && spelling.Distance(prefix, v1alpha1.PrefixExternalDNSAlpha) <= 2:
		return v1alpha1.PrefixExternalDNSAlpha
	}
	return ""
}

// nearestKey takes a key without its prefix. It returns "" if no key of ours is near.
func nearestKey(name string) string {
	names := make([]string, len(knownKeys))
	for i, key := range knownKeys {
		names[i] = strings.TrimPrefix(key, v1alpha1.Prefix)
	}
	if nearest := spelling.Nearest(name, names); nearest != "" {
		return v1alpha1.Prefix + nearest
	}
	return ""
}

// respell puts one of our keys under another prefix.
func respell(key, prefix string) string { return prefix + strings.TrimPrefix(key, v1alpha1.Prefix) }

// unknownProviderKey leaves the prefix out, since a DNSEndpoint's properties have none.
func unknownProviderKey(key string) claim.Problem {
	name := strings.TrimPrefix(key, v1alpha1.Prefix)
	return unknownKey(name, nearestKey(name))
}

func unknownKey(written, nearest string) claim.Problem {
	remedy := "check its spelling"
	if nearest != "" {
		remedy = fmt.Sprintf("did you mean %q?", nearest)
	}
	return claim.Problemf(v1alpha1.CauseInvalidAnnotation, "the annotation %s is not known, and is ignored; %s", claim.Quote(written), remedy)
}
