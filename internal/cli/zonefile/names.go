package zonefile

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxValues is the DNSName schema's limit for one type.
const maxValues = 1000

// DNSNames returns one DNSName for each name. The notes say what was left out or changed.
func (z Zone) DNSNames(namespace string) (objects []v1alpha1.DNSName, notes []string) {
	byName := record.ByName(z.Sets)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		var records []v1alpha1.Records
		var ttls []uint32
		for _, s := range byName[name] {
			if rest := slices.DeleteFunc(slices.Clone(s.Targets), isMarker); s.Type == record.TXT && 0 < len(rest) && len(rest) < len(s.Targets) {
				s.Targets, notes = rest, append(notes, fmt.Sprintf("Left out a part of %s TXT: it is a marker", s.Name))
			}
			if why := z.unfit(s, byName); why != "" {
				notes = append(notes, fmt.Sprintf("Left out %s %s: %s", s.Name, strings.Replace(string(s.Type), string(providerType), "ALIAS or the like", 1), why))
				continue
			}
			records, ttls = append(records, v1alpha1.Records{Type: v1alpha1.RecordType(s.Type), Values: s.Values()}), append(ttls, s.TTL)
		}
		if records == nil {
			continue
		}
		obj := v1alpha1.DNSName{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "DNSName"},
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: objectName(name)},
			Spec:       v1alpha1.DNSNameSpec{Hostnames: []string{string(name)}, Records: records},
		}
		if ttl := slices.Min(ttls); ttl < noTTL {
			obj.Spec.TTL = new(intstr.FromInt32(int32(ttl)))
			if ttl != slices.Max(ttls) {
				notes = append(notes, fmt.Sprintf("Changed %s: a DNSName has one TTL, so all its types get the lowest, %d", name, ttl))
			}
		}
		objects = append(objects, obj)
	}
	return objects, notes
}

func isMarker(t record.Target) bool { return strings.Contains(t.Value, "heritage=external-dns") }

// unfit says why no DNSName can ask for a set, if none can.
func (z Zone) unfit(s record.Set, byName map[record.Name][]record.Set) string {
	_, invalid := record.ParseName(string(s.Name))
	_, shares := marker.SharedName(s.Name)
	switch {
	case shares:
		return "the name is kept for share records"
	case s.Type == record.SOA, s.Type == record.NS && s.Name == z.Domain:
		return "it belongs to the zone's servers"
	case s.Type == providerType:
		return "only its provider knows the type; ask for a CNAME in its place"
	case !slices.Contains(record.Types(), s.Type):
		return "Zonesmith does not publish this type"
	case invalid != nil:
		return invalid.Error()
	case !s.Name.Within(z.Domain):
		return "it lies outside " + string(z.Domain)
	case s.Type == record.TXT && !slices.ContainsFunc(s.Targets, func(t record.Target) bool { return !isMarker(t) }):
		return "it is a marker"
	case s.Type == record.CNAME && slices.ContainsFunc(byName[s.Name], func(o record.Set) bool { return o.Type != record.CNAME && z.unfit(o, byName) == "" }):
		return "a DNSName cannot have a CNAME beside other records"
	case s.Type == record.DS && !find(byName[s.Name], record.NS).Live():
		return "the name has no NS records"
	case len(s.Targets) > maxValues:
		return fmt.Sprintf("it has more than %d values", maxValues)
	}
	if err := s.CheckPlacement(z.Domain); err != nil {
		return err.Error()
	}
	for _, value := range s.Values() {
		if _, err := record.ParseValue(s.Type, value); err != nil {
			return fmt.Sprintf("the value %.100q is faulty: %v", value, err)
		}
	}
	return z.occluded(s, byName)
}

// occluded says why a server does not answer with a set, if a delegation or a DNAME hides it.
func (z Zone) occluded(s record.Set, byName map[record.Name][]record.Set) string {
	for above := s.Name; above != "" && above.Within(z.Domain); above = above.Parent() {
		if above != s.Name && find(byName[above], record.DNAME).Live() {
			return fmt.Sprintf("%s has a DNAME, which hides the names below it", above)
		}
		ns := find(byName[above], record.NS)
		atCut := above == s.Name && (s.Type == record.NS || s.Type == record.DS)
		glue := (s.Type == record.A || s.Type == record.AAAA) && ns.Has(s.Name.FQDN())
		if ns.Live() && z.Domain != "" && above != z.Domain && !atCut && !glue {
			return fmt.Sprintf("%s is delegated to other servers", above)
		}
	}
	return ""
}

// find returns the set of a type, which has no targets if there is none.
func find(sets []record.Set, t record.Type) record.Set {
	if i := slices.IndexFunc(sets, func(s record.Set) bool { return s.Type == t }); i >= 0 {
		return sets[i]
	}
	return record.Set{}
}

// objectName is the name itself where Kubernetes takes that. Otherwise a digest keeps
// it apart from the name that it has come to look like.
func objectName(name record.Name) string {
	if ascii, err := record.ParseName(string(name)); err == nil {
		name = ascii
	}
	if !strings.ContainsAny(string(name), "*_/") {
		return string(name)
	}
	words := strings.FieldsFunc(strings.Replace(string(name), "*", "wildcard", 1), func(c rune) bool { return strings.ContainsRune("._-/", c) })
	digest := sha256.Sum256([]byte(name))
	return strings.TrimPrefix(fmt.Sprintf("%.200s-%x", strings.Join(words, "-"), digest[:4]), "-")
}
