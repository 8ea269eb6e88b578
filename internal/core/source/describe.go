package source

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// settingList collects settings as key=value, each under its annotation's key.
type settingList []string

// add leaves out a setting with no value.
func (l *settingList) add(key, value string) {
	if value == "" {
		return
	}
	if quoted := strconv.Quote(value); strings.Contains(value, " ") || quoted != `"`+value+`"` {
		value = quoted
	}
	*l = append(*l, strings.TrimPrefix(key, v1alpha1.Prefix)+"="+value)
}

func (l *settingList) addToggle(key string, toggle record.Toggle) {
	if toggle != record.Unset {
		l.add(key, strconv.FormatBool(toggle == record.On))
	}
}

// DescribeSettings reads `aws-weight=10 cloudflare-record-comment="the shop"`.
func DescribeSettings(s record.Settings) string {
	var l settingList
	if !RoutingAnnotations(s.Routing, l.add) {
		l.add("routing", string(s.Routing.Policy))
	}
	l.add(v1alpha1.AnnotationAWSHealthCheckID, s.Routing.HealthCheckID)
	l.add(v1alpha1.AnnotationWeight, string(s.Weights))
	l.add(v1alpha1.AnnotationAlias, string(s.AliasMode))
	l.add(v1alpha1.AnnotationAWSTargetHostedZone, s.AliasZone)
	l.addToggle(v1alpha1.AnnotationAWSEvaluateTargetHealth, s.EvaluateTargetHealth)
	l.addToggle(v1alpha1.AnnotationCloudflareProxied, s.Proxied)
	l.add(v1alpha1.AnnotationCloudflareRecordComment, s.Comment)
	l.add(v1alpha1.AnnotationCloudflareTags, strings.Join(s.Tags.Items(), ","))
	l.add(v1alpha1.AnnotationCloudflareCustomHostname, strings.Join(s.CustomHostnames.Items(), ","))
	l.add(v1alpha1.AnnotationCloudflareRegionKey, s.RegionKey)

	var tags []string
	for key, value := range s.Metadata.Map() {
		tags = append(tags, key+"="+value)
	}
	slices.Sort(tags)
	l.add(v1alpha1.AnnotationAzureTags, strings.Join(tags, ","))
	properties := s.Properties.Map()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		l.add(strings.Replace(name, "/", "-", 1), properties[name])
	}
	if s.Unmodelled {
		l = append(l, "(and settings that Zonesmith does not have)")
	}
	return strings.Join(l, " ")
}

// RoutingAnnotations calls add with the annotations that ask for a routing, some of them with no value. It
// reports false for a policy that no annotation asks for.
func RoutingAnnotations(r record.Routing, add func(key, value string)) (known bool) {
	switch r.Policy {
	case record.Weighted:
		add(v1alpha1.AnnotationAWSWeight, strconv.FormatInt(r.Weight, 10))
	case record.Latency:
		add(v1alpha1.AnnotationAWSRegion, r.Region)
	case record.Failover:
		role := "SECONDARY"
		if r.Primary {
			role = "PRIMARY"
		}
		add(v1alpha1.AnnotationAWSFailover, role)
	case record.Geolocation:
		add(v1alpha1.AnnotationAWSGeolocationContinent, r.Continent)
		add(v1alpha1.AnnotationAWSGeolocationCountry, r.Country)
		add(v1alpha1.AnnotationAWSGeolocationSubdivision, r.Subdivision)
	case record.Geoproximity:
		add(v1alpha1.AnnotationAWSGeoproximityRegion, r.Region)
		add(v1alpha1.AnnotationAWSGeoproximityLocalZoneGroup, r.LocalZoneGroup)
		add(v1alpha1.AnnotationAWSGeoproximityCoordinates, r.Coordinates)
		if r.Bias != 0 {
			add(v1alpha1.AnnotationAWSGeoproximityBias, strconv.Itoa(int(r.Bias)))
		}
	case record.MultiValue:
		add(v1alpha1.AnnotationAWSMultiValueAnswer, "true")
	default:
		return r.Policy == ""
	}
	return true
}
