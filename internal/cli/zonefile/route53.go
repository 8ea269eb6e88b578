package zonefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

var jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*[{\]])`)

var errNotAListing = errors.New("this JSON does not list record sets; give the output of `aws route53 list-resource-record-sets`")

// route53Set is an item of `aws route53 list-resource-record-sets`.
type route53Set struct {
	Name, Type      string
	TTL             json.Number
	ResourceRecords []struct{ Value string }
	AliasTarget     *struct {
		HostedZoneID, DNSName string
		EvaluateTargetHealth  bool
	}

	SetIdentifier, Region, Failover, HealthCheckID string
	Weight                                         json.Number
	MultiValueAnswer                               bool
	GeoLocation                                    struct{ ContinentCode, CountryCode, SubdivisionCode string }
	GeoProximityLocation                           struct {
		AWSRegion, LocalZoneGroup string
		Coordinates               *struct{ Latitude, Longitude string }
		Bias                      json.Number
	}
	CidrRoutingConfig       *struct{}
	TrafficPolicyInstanceID string
}

// listing reads JSON piece by piece, to know the line of each record set.
type listing struct {
	*reader
	*json.Decoder
	text string
	// counted is how many bytes of the text the reader's line accounts for.
	counted int
}

// readRoute53 takes one or more pages, each a whole reply or only its list.
func (r *reader) readRoute53(text string) error {
	r.dialect, r.at = dialect{octal: true, listing: true}, position{file: r.file.Name, line: 1}
	l := listing{reader: r, Decoder: json.NewDecoder(strings.NewReader(text)), text: text}
	var truncated bool
	for {
		start, err := l.Token()
		switch {
		case errors.Is(err, io.EOF):
			if truncated {
				r.notes.add(r.at, "Check the end of the file: the listing has more pages, so records are missing; list it without --max-items")
			}
			return nil
		case start == json.Delim('['):
			err = l.readSets()
		case start == json.Delim('{'):
			truncated, err = l.readPage()
		case err == nil:
			err = errNotAListing
		}
		if _, faulty := errors.AsType[*json.SyntaxError](err); faulty || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			l.advance()
			return fmt.Errorf("the JSON is faulty or cut short from here on (%w); export it again", err)
		} else if err != nil {
			return err
		}
	}
}

// advance moves the reader to the line of the next value.
func (l *listing) advance() {
	next := len(l.text) - len(strings.TrimLeft(l.text[l.InputOffset():], ", \t\r\n"))
	l.at.line += strings.Count(l.text[l.counted:max(next, l.counted)], "\n")
	l.at.order++
	l.counted = max(next, l.counted)
}

func (l *listing) readPage() (truncated bool, _ error) {
	found := false
	for l.More() {
		key, err := l.Token()
		if err != nil {
			return false, err
		}
		if key == "ResourceRecordSets" {
			if start, err := l.Token(); start != json.Delim('[') {
				return false, cmp.Or(err, errNotAListing)
			}
			found, err = true, l.readSets()
		} else {
			var value json.RawMessage
			err = l.Decode(&value)
			truncated = truncated || key == "NextToken" && string(value) != "null" || key == "IsTruncated" && string(value) == "true"
		}
		if err != nil {
			return false, err
		}
	}
	if _, err := l.Token(); err != nil || !found {
		return false, cmp.Or(err, errNotAListing)
	}
	return truncated, nil
}

func (l *listing) readSets() error {
	for l.More() {
		l.advance()
		var raw json.RawMessage
		if err := l.Decode(&raw); err != nil {
			return err
		}
		if len(raw) > 2*maxEntryBytes {
			return fmt.Errorf("the record set is longer than %d KiB, which no DNS message can hold; remove it", 2*maxEntryBytes>>10)
		}
		var set route53Set
		err := json.Unmarshal(raw, &set)
		l.usage.records += int64(max(1, len(set.ResourceRecords)))
		switch mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err); {
		case isMistyped:
			l.notes.add(l.at, "Left out a record set: its %s cannot be this %.40s", cmp.Or(mistyped.Field, "value"), mistyped.Value)
		case err != nil:
			l.notes.add(l.at, "Left out a record set: its TTL, Weight or Bias is not a number")
		case set.Name == "", set.Type == "", set.AliasTarget == nil && len(set.ResourceRecords) == 0:
			l.notes.add(l.at, "Left out a record set: it needs a Name, a Type, and ResourceRecords or an AliasTarget")
		default:
			if err := l.addSet(set); err != nil {
				return err
			}
		}
		if err := l.usage.check(); err != nil {
			return err
		}
	}
	_, err := l.Token()
	return err
}

// addSet reads all names as absolute, as Route 53 does.
func (l *listing) addSet(set route53Set) error {
	const root = "."
	name, err := qualify(l.dialect.respell(set.Name), root)
	if err != nil {
		l.notes.add(l.at, "Left out the record set %.100q: %v", set.Name, err)
		return nil
	}
	h := header{typ: record.Type(strings.ToUpper(set.Type)), ttl: noTTL}
	if set.TTL != "" {
		var valid bool
		if h.ttl, valid = parseTTL(wholeNumber(set.TTL)); !valid {
			l.notes.add(l.at, "Left out the record set %.100q: its TTL %.40s is not a number of seconds", set.Name, set.TTL)
			return nil
		}
	}
	var records []*fileRecord
	if alias := set.AliasTarget; alias != nil {
		rec := &fileRecord{at: l.at, name: record.StoredName(name), typ: h.typ, ttl: noTTL}
		rec.fault = l.readAlias(rec, h.typ, field{text: alias.DNSName}, alias.HostedZoneID, strconv.FormatBool(alias.EvaluateTargetHealth), root)
		l.keep(rec)
		records = append(records, rec)
	}
	for _, value := range set.ResourceRecords {
		data, err := newLexer(value.Value).next()
		if data.fault = cmp.Or(err, data.fault); strings.Contains(value.Value, "\n") {
			data.fault = errors.New("its value spans several lines")
		}
		l.ttls.last, data.comment = noTTL, ""
		rec, err := l.addRecord(name, h, data.fields, data, root)
		if err != nil {
			return err
		}
		records = append(records, rec)
	}
	for _, rec := range records {
		set.annotate(&rec.annotations)
		if set.CidrRoutingConfig != nil {
			rec.fault = errors.New("no annotation asks for IP-based routing")
		}
		l.ttls.storeAlone(rec)
	}
	if set.TrafficPolicyInstanceID != "" {
		l.notes.add(l.at, "Check %s: a traffic policy made it, and the policy is not imported", records[0])
	}
	return nil
}

// wholeNumber also takes 300.0, as some programs that pass JSON on write it.
func wholeNumber(n json.Number) string { return strings.TrimSuffix(n.String(), ".0") }

func (s route53Set) annotate(a *annotations) {
	a.set(v1alpha1.AnnotationSetIdentifier, s.SetIdentifier)
	a.set(v1alpha1.AnnotationAWSHealthCheckID, s.HealthCheckID)
	a.set(v1alpha1.AnnotationAWSWeight, wholeNumber(s.Weight))
	a.set(v1alpha1.AnnotationAWSRegion, s.Region)
	a.set(v1alpha1.AnnotationAWSFailover, s.Failover)
	a.set(v1alpha1.AnnotationAWSGeolocationContinent, s.GeoLocation.ContinentCode)
	a.set(v1alpha1.AnnotationAWSGeolocationCountry, s.GeoLocation.CountryCode)
	a.set(v1alpha1.AnnotationAWSGeolocationSubdivision, s.GeoLocation.SubdivisionCode)
	near := s.GeoProximityLocation
	a.set(v1alpha1.AnnotationAWSGeoproximityRegion, near.AWSRegion)
	a.set(v1alpha1.AnnotationAWSGeoproximityLocalZoneGroup, near.LocalZoneGroup)
	a.set(v1alpha1.AnnotationAWSGeoproximityBias, wholeNumber(near.Bias))
	if near.Coordinates != nil {
		a.set(v1alpha1.AnnotationAWSGeoproximityCoordinates, near.Coordinates.Latitude+","+near.Coordinates.Longitude)
	}
	if s.MultiValueAnswer {
		a.set(v1alpha1.AnnotationAWSMultiValueAnswer, "true")
	}
}

// readAlias makes a record of a Route 53 alias that answers with records of a type.
func (r *reader) readAlias(rec *fileRecord, typ record.Type, target field, hostedZone, evaluateHealth, origin string) error {
	if !isAddress(typ) {
		rec.typ = typ
		return errors.New("it is an alias, and Zonesmith's aliases answer only with addresses; give it the records of its target")
	}
	rec.typ = record.CNAME
	rec.annotations.setAlias(typ, hostedZone, evaluateHealth)
	return r.readValue(rec, []field{target}, origin)
}
