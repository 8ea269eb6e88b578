package route53test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"strings"
)

type batch struct {
	XMLName xml.Name `xml:"https://route53.amazonaws.com/doc/2013-04-01/ ChangeResourceRecordSetsRequest"`
	Changes []change `xml:"ChangeBatch>Changes>Change"`
}

type change struct {
	Action string
	Set    rrset `xml:"ResourceRecordSet"`
}

type rrset struct {
	Name, Type       string
	SetIdentifier    string `xml:",omitempty"`
	Weight           *int
	Region           string `xml:",omitempty"`
	Failover         string `xml:",omitempty"`
	GeoLocation      *location
	MultiValueAnswer bool   `xml:",omitempty"`
	HealthCheckID    string `xml:"HealthCheckId,omitempty"`
	TTL              *int
	ResourceRecords  *values
	AliasTarget      *alias
}

type location struct {
	ContinentCode, CountryCode, SubdivisionCode string `xml:",omitempty"`
}

type values struct{ ResourceRecord []value }

type value struct{ Value string }

type alias struct {
	HostedZoneID         string `xml:"HostedZoneId"`
	DNSName              string
	EvaluateTargetHealth bool
}

type key struct{ name, typ, id string }

func (r rrset) key() key { return key{r.Name, r.Type, r.SetIdentifier} }

func (r rrset) values() []value {
	if r.ResourceRecords == nil {
		return nil
	}
	return r.ResourceRecords.ResourceRecord
}

// policies has a letter for each routing policy that the set states.
func (r rrset) policies() (letters string) {
	for i, stated := range []bool{r.Weight != nil, r.Region != "", r.Failover != "", r.GeoLocation != nil, r.MultiValueAnswer} {
		if stated {
			letters += "wlfgm"[i : i+1]
		}
	}
	return letters
}

// zone repeats what moto holds, to judge batches by.
type zone struct {
	id, apex string
	sets     map[key]rrset
	calls    Calls
}

// after returns the sets as a batch would leave them, or why it is rejected whole.
func (z *zone) after(changes []change) (map[key]rrset, error) {
	if err := checkSize(changes); err != nil {
		return nil, err
	}
	sets := maps.Clone(z.sets)
	for _, c := range changes {
		r := c.Set
		if err := z.checkSet(r); err != nil {
			return nil, err
		}
		// Route 53 lists an asterisk and a slash in octal.
		r.Name = strings.NewReplacer("*", `\052`, "/", `\057`).Replace(r.Name)
		old, exists := sets[r.key()]
		which := fmt.Sprintf("resource record set [name='%s', type='%s']", r.Name, r.Type)
		switch {
		case c.Action == "CREATE" && exists:
			return nil, rejection("Tried to create " + which + " but it already exists")
		case c.Action == "DELETE" && !exists:
			return nil, rejection("Tried to delete " + which + " but it was not found")
		case c.Action == "DELETE" && !reflect.DeepEqual(old, r):
			return nil, rejection("Tried to delete " + which + " but the values provided do not match the current values")
		case c.Action == "DELETE":
			delete(sets, r.key())
		default:
			if err := z.checkNeighbours(sets, r); err != nil {
				return nil, err
			}
			sets[r.key()] = r
		}
	}
	return sets, nil
}

// rejection is in Route 53's words, as its users have reported them.
type rejection string

func (r rejection) Error() string { return string(r) }

func checkSize(changes []change) error {
	var count, text int
	for _, c := range changes {
		times := 1
		if c.Action == "UPSERT" {
			times = 2
		}
		for _, v := range c.Set.values() {
			count, text = count+times, text+times*len(v.Value)
		}
	}
	if len(changes) == 0 || len(changes) > 1000 || count > 1000 || text > 32000 {
		return fmt.Errorf("the batch has %d changes, %d values and %d characters", len(changes), count, text)
	}
	return nil
}

// notOctal finds an escape such as \195, which a zone file would have.
var notOctal = regexp.MustCompile(`^([^\\]|\\\D|\\[0-3][0-7]{2})*\\([4-9]|\d[89]|\d\d[89])`)

func (z *zone) checkSet(r rrset) error {
	for _, v := range r.values() {
		if len(v.Value) > 4000 || notOctal.MatchString(v.Value) {
			return fmt.Errorf("a value of %s is too long, or has an escape that is not octal", r.Name)
		}
	}
	switch aliased := r.AliasTarget != nil; {
	case !strings.HasSuffix("."+r.Name, "."+z.apex), strings.Contains(strings.TrimPrefix(r.Name, "*."), "*"):
		return fmt.Errorf("the name %s is not permitted in zone %s", r.Name, z.apex)
	case aliased == (r.TTL != nil), aliased == (len(r.values()) > 0):
		return errors.New("a set has either an AliasTarget, or a TTL and ResourceRecords")
	case len(r.values()) > 400, r.Type == "CNAME" && len(r.values()) > 1:
		return fmt.Errorf("%s has too many values", r.Name)
	case r.Type == "CNAME" && r.Name == z.apex:
		return rejection("RRSet of type CNAME is not permitted at apex")
	case len(r.policies()) != min(1, len(r.SetIdentifier)):
		return errors.New("a set has one routing policy if it has a SetIdentifier, and otherwise none")
	case r.MultiValueAnswer && (aliased || r.Type == "CNAME"), r.Weight != nil && (*r.Weight < 0 || *r.Weight > 255):
		return fmt.Errorf("the routing policy of %s is not valid", r.Name)
	case aliased && r.AliasTarget.EvaluateTargetHealth && strings.HasSuffix(r.AliasTarget.DNSName, ".cloudfront.net."):
		return errors.New("the health of a CloudFront distribution cannot be evaluated")
	}
	return nil
}

func (z *zone) checkNeighbours(sets map[key]rrset, r rrset) error {
	found := r.AliasTarget == nil || r.AliasTarget.HostedZoneID != z.id
	for k, other := range sets {
		found = found || k.name == r.AliasTarget.DNSName && k.typ == r.Type
		switch {
		case k.name != r.Name, k == r.key():
		case k.typ != r.Type && k.typ == "CNAME":
			return rejection("RRSet is not permitted because a conflicting RRSet of type CNAME with the same DNS name already exists")
		case k.typ != r.Type && r.Type == "CNAME":
			return rejection("RRSet of type CNAME is not permitted as it conflicts with other records with the same DNS name")
		case k.typ == r.Type && (r.Region != "" && r.Region == other.Region || r.Failover != "" && r.Failover == other.Failover ||
			r.GeoLocation != nil && reflect.DeepEqual(r.GeoLocation, other.GeoLocation)):
			return rejection("RRSet cannot be created because a set with the same name, type and region, location or role already exists")
		case k.typ == r.Type && other.policies() != r.policies():
			return rejection("RRSet cannot be created because a set of another policy with the same name and type already exists")
		}
	}
	if !found {
		return rejection("Tried to create an alias that targets " + r.AliasTarget.DNSName + " but that target was not found")
	}
	return nil
}
