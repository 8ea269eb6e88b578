package route53

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// decode never fails, since other people's records need not make sense to us.
func decode(r types.ResourceRecordSet) record.Set {
	s := record.Set{Name: decodeName(r.Name), Type: record.Type(r.Type), ID: aws.ToString(r.SetIdentifier)}
	settings := record.Settings{Routing: decodeRouting(r)}
	settings.Unmodelled = r.TrafficPolicyInstanceId != nil || s.ID != "" && settings.Routing.Policy == ""
	if alias := r.AliasTarget; alias != nil {
		s.Alias, s.Targets = true, []record.Target{record.HostTarget(decodeName(alias.DNSName))}
		settings.AliasZone, settings.EvaluateTargetHealth = aws.ToString(alias.HostedZoneId), record.Off
		if alias.EvaluateTargetHealth {
			settings.EvaluateTargetHealth = record.On
		}
		s.Settings = settings.Ref()
		return s
	}
	s.TTL, s.Settings = uint32(aws.ToInt64(r.TTL)), settings.Ref()
	for _, value := range r.ResourceRecords {
		s.Targets = append(s.Targets, record.StoredTarget(s.Type, fromOctal(aws.ToString(value.Value))))
	}
	s.Targets = record.SortTargets(s.Targets)
	return s
}

func decodeRouting(r types.ResourceRecordSet) record.Routing {
	routing := record.Routing{HealthCheckID: aws.ToString(r.HealthCheckId)}
	switch place, near := r.GeoLocation, r.GeoProximityLocation; {
	case r.Weight != nil:
		routing.Policy, routing.Weight = record.Weighted, *r.Weight
	case r.Region != "":
		routing.Policy, routing.Region = record.Latency, string(r.Region)
	case r.Failover != "":
		routing.Policy, routing.Primary = record.Failover, r.Failover == types.ResourceRecordSetFailoverPrimary
	case place != nil:
		routing.Policy, routing.Continent = record.Geolocation, aws.ToString(place.ContinentCode)
		routing.Country, routing.Subdivision = aws.ToString(place.CountryCode), aws.ToString(place.SubdivisionCode)
	case near != nil:
		routing.Policy, routing.Bias = record.Geoproximity, int8(aws.ToInt32(near.Bias))
		routing.Region, routing.LocalZoneGroup = aws.ToString(near.AWSRegion), aws.ToString(near.LocalZoneGroup)
		if at := near.Coordinates; at != nil {
			routing.Coordinates, _ = record.ParseCoordinates(aws.ToString(at.Latitude) + "," + aws.ToString(at.Longitude))
		}
	case aws.ToBool(r.MultiValueAnswer):
		routing.Policy = record.MultiValue
	}
	return routing
}

// encode takes a normalized set.
func encode(s record.Set) types.ResourceRecordSet {
	r := types.ResourceRecordSet{Name: new(toOctal(s.Name.FQDN())), Type: types.RRType(s.Type), SetIdentifier: optional(s.ID)}
	encodeRouting(&r, s.Settings.Get().Routing)
	if s.Alias {
		r.AliasTarget = &types.AliasTarget{
			DNSName:              new(toOctal(s.Targets[0].Value)),
			HostedZoneId:         new(s.Settings.Get().AliasZone),
			EvaluateTargetHealth: s.Settings.Get().EvaluateTargetHealth == record.On,
		}
		return r
	}
	r.TTL = new(int64(s.TTL))
	for _, target := range s.Targets {
		r.ResourceRecords = append(r.ResourceRecords, types.ResourceRecord{Value: new(toOctal(target.Value))})
	}
	return r
}

func encodeRouting(r *types.ResourceRecordSet, routing record.Routing) {
	r.HealthCheckId = optional(routing.HealthCheckID)
	switch routing.Policy {
	case record.Weighted:
		r.Weight = new(routing.Weight)
	case record.Latency:
		r.Region = types.ResourceRecordSetRegion(routing.Region)
	case record.Failover:
		r.Failover = types.ResourceRecordSetFailoverSecondary
		if routing.Primary {
			r.Failover = types.ResourceRecordSetFailoverPrimary
		}
	case record.Geolocation:
		r.GeoLocation = &types.GeoLocation{
			ContinentCode: optional(routing.Continent), CountryCode: optional(routing.Country), SubdivisionCode: optional(routing.Subdivision),
		}
	case record.Geoproximity:
		r.GeoProximityLocation = &types.GeoProximityLocation{
			AWSRegion: optional(routing.Region), LocalZoneGroup: optional(routing.LocalZoneGroup), Bias: new(int32(routing.Bias)),
		}
		if latitude, longitude, found := strings.Cut(routing.Coordinates, ","); found {
			r.GeoProximityLocation.Coordinates = &types.Coordinates{Latitude: &latitude, Longitude: &longitude}
		}
	case record.MultiValue:
		r.MultiValueAnswer = new(true)
	}
}

// Route 53 writes a byte as a backslash and three octal digits, where a zone file
// has decimal ones: its \052 is "*". Matching other escapes too keeps the digits
// after an escaped backslash as they are.
var escape = regexp.MustCompile(`\\(\d{3}|.)`)

func respell(text string, base int, spell func(c byte) string) string {
	return escape.ReplaceAllStringFunc(text, func(escaped string) string {
		c, err := strconv.ParseUint(escaped[1:], base, 8)
		if err != nil || len(escaped) < 4 {
			return escaped
		}
		return spell(byte(c))
	})
}

func toOctal(text string) string {
	return respell(text, 10, func(c byte) string { return fmt.Sprintf(`\%03o`, c) })
}

func fromOctal(text string) string {
	return respell(text, 8, func(c byte) string {
		if c == '*' || c == '/' {
			return string(rune(c))
		}
		return fmt.Sprintf(`\%03d`, c)
	})
}

func decodeName(text *string) record.Name { return record.StoredName(fromOctal(aws.ToString(text))) }
