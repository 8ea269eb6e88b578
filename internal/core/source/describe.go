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
	l.addRouting(s.Routing)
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

func (l *settingList) addRouting(r record.Routing) {
	switch r.Policy {
	case record.Weighted:
		l.add(v1alpha1.AnnotationAWSWeight, strconv.FormatInt(r.Weight, 10))
	case record.Latency:
		l.add(v1alpha1.AnnotationAWSRegion, r.Region)
	case record.Failover:
		role := "SECONDARY"
		if r.Primary {
			role = "PRIMARY"
		}
		l.add(v1alpha1.AnnotationAWSFailover, role)
	case record.Geolocation:
		l.add(v1alpha1.AnnotationAWSGeolocationContinent, r.Continent)
		l.add(v1alpha1.AnnotationAWSGeolocationCountry, r.Country)
		l.add(v1alpha1.AnnotationAWSGeolocationSubdivision, r.Subdivision)
	case record.Geoproximity:
		l.add(v1alpha1.AnnotationAWSGeoproximityRegion, r.Region)
		l.add(v1alpha1.AnnotationAWSGeoproximityLocalZoneGroup, r.LocalZoneGroup)
		l.add(v1alpha1.AnnotationAWSGeoproximityCoordinates, r.Coordinates)
		if r.Bias != 0 {
			l.add(v1alpha1.AnnotationAWSGeoproximityBias, strconv.Itoa(int(r.Bias)))
		}
	case record.MultiValue:
		l.add(v1alpha1.AnnotationAWSMultiValueAnswer, "true")
	default:
		l.add("routing", string(r.Policy))
	}
	l.add(v1alpha1.AnnotationAWSHealthCheckID, r.HealthCheckID)
}
