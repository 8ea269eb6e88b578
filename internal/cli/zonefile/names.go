package zonefile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// plannedDNSName is the sets of one DNSName, which have one name, one TTL and the same annotations.
type plannedDNSName struct {
	sets        []*fileSet
	ttl         ttl
	annotations annotations
}

// planDNSNames spreads a name's sets over as few DNSNames as keep their TTLs and annotations.
func (im *importer) planDNSNames(name record.Name) []*plannedDNSName {
	// The ledger gives the types that direct traffic one holder, and each other type its own.
	groups := map[record.Type][]*fileSet{}
	for _, s := range im.sets[name] {
		group := s.Type
		if s.Type.DirectsTraffic() {
			group = record.A
		}
		groups[group] = append(groups[group], s)
	}

	type sharedSettings struct {
		ttl         ttl
		annotations string
	}
	var planned []*plannedDNSName
	bySettings := map[sharedSettings]*plannedDNSName{}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		for _, p := range im.planHolders(groups[group]) {
			if p.ttl == 0 {
				p.ttl = 1
				im.notes.add(p.sets[0].first().at, "Changed %s: a DNSName cannot have the TTL 0, so it gets 1", p.sets[0].first())
			}
			settings := sharedSettings{p.ttl, p.annotations.String()}
			if same := bySettings[settings]; same != nil {
				same.sets = append(same.sets, p.sets...)
			} else {
				bySettings[settings], planned = p, append(planned, p)
			}
		}
	}
	return planned
}

// planHolders returns the DNSNames for sets that the ledger gives one holder. There are several
// only where a routing policy chooses between them.
func (im *importer) planHolders(group []*fileSet) (planned []*plannedDNSName) {
	byID, byRouting := map[string]*plannedDNSName{}, map[record.Routing]*plannedDNSName{}
	for _, s := range group {
		first := group[0]
		routing, exclusive := s.Settings.Get().Routing.Clients()
		if (s.ID == "") != (first.ID == "") || routing.Policy != first.Settings.Get().Routing.Policy {
			im.notes.leaveOut(fmt.Sprintf("it must have the same routing policy as the record at %s", first.first().at), s.records...)
			continue
		}
		if holder := cmp.Or(byID[s.ID], byRouting[routing]); holder != nil {
			im.join(holder, s)
			continue
		}
		p := &plannedDNSName{sets: []*fileSet{s}, ttl: s.ttl(), annotations: s.annotations}
		byID[s.ID], planned = p, append(planned, p)
		if exclusive {
			byRouting[routing] = p
		}
	}
	for _, p := range planned {
		im.shareLowestTTL(p)
	}
	return planned
}

// join adds a set to the DNSName that must hold it, if that can have it.
func (im *importer) join(p *plannedDNSName, s *fileSet) {
	i := slices.IndexFunc(p.sets, func(held *fileSet) bool {
		return held.Type == s.Type || held.Alias && isAddress(s.Type) || s.Alias && isAddress(held.Type)
	})
	from := maps.Clone(s.annotations)
	switch {
	case i < 0:
		p.sets = append(p.sets, s)
		if s.Alias {
			// Only the alias heeds the annotations that it brings.
			for _, key := range []string{v1alpha1.AnnotationAlias, v1alpha1.AnnotationAWSTargetHostedZone, v1alpha1.AnnotationAWSEvaluateTargetHealth} {
				p.annotations.set(key, from[key])
			}
		}
	case s.Alias && p.sets[i].Alias && s.Has(p.sets[i].Targets[0].Value) && p.annotations.alias() != from.alias():
		// An alias for each address family is one for both.
		p.annotations.set(v1alpha1.AnnotationAlias, "true")
		from.set(v1alpha1.AnnotationAlias, "true")
	default:
		im.notes.leaveOut(fmt.Sprintf("it cannot be published beside the record at %s", p.sets[i].first().at), s.records...)
		return
	}
	if len(from) > 0 || isAddress(s.Type) {
		im.mergeAnnotations(&p.annotations, from, p.sets[0].first(), s.first())
	}
}

// shareLowestTTL gives a DNSName the lowest TTL of its sets.
func (im *importer) shareLowestTTL(p *plannedDNSName) {
	for _, s := range p.sets {
		if own := s.ttl(); own != noTTL && (p.ttl == noTTL || own < p.ttl) {
			p.ttl = own
		}
	}
	for _, s := range p.sets {
		if !s.Alias && s.ttl() != p.ttl {
			im.notes.add(s.first().at, "Changed %s: its A, AAAA and HTTPS records have one DNSName, so all get the lowest TTL, %d", s.Name, p.ttl)
		}
	}
}

func dnsNames(planned []*plannedDNSName, namespace string) []v1alpha1.DNSName {
	// The first DNSName of each name is called after it. The others must keep clear of those.
	taken := sets.New[string]()
	for _, p := range planned {
		taken.Insert(objectName(p.sets[0].Name))
	}
	objects := make([]v1alpha1.DNSName, len(planned))
	for i, p := range planned {
		first := p.sets[0]
		name := objectName(first.Name)
		if first.ID != "" || i > 0 && planned[i-1].sets[0].Name == first.Name {
			name = furtherObjectName(first.Key(), taken)
			taken.Insert(name)
		}
		obj := v1alpha1.DNSName{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "DNSName"},
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Annotations: p.annotations},
			Spec:       v1alpha1.DNSNameSpec{Hostnames: []string{string(first.Name)}},
		}
		if p.ttl != noTTL {
			obj.Spec.TTL = new(intstr.FromInt32(int32(p.ttl)))
		}
		for _, s := range p.sets {
			obj.Spec.Records = append(obj.Spec.Records, v1alpha1.Records{Type: v1alpha1.RecordType(s.Type), Values: s.Values()})
		}
		slices.SortFunc(obj.Spec.Records, func(a, b v1alpha1.Records) int { return cmp.Compare(a.Type, b.Type) })
		objects[i] = obj
	}
	return objects
}

func typesOf(planned []*plannedDNSName) []v1alpha1.RecordType {
	types := sets.New[v1alpha1.RecordType]()
	for _, p := range planned {
		for _, s := range p.sets {
			types.Insert(v1alpha1.RecordType(s.Type))
		}
	}
	return sets.List(types)
}

var notAlphanumeric = regexp.MustCompile(`[^a-z0-9]+`)

// objectName is the name itself where Kubernetes takes that.
func objectName(name record.Name) string {
	if !strings.ContainsAny(string(name), "*_/") {
		return string(name)
	}
	return nameWithDigest(string(name))
}

// furtherObjectName adds the set identifier, or else the type: www.example.com-txt.
func furtherObjectName(key record.Key, taken sets.Set[string]) string {
	name := objectName(key.Name) + "-" + strings.ToLower(cmp.Or(key.ID, string(key.Type)))
	if taken.Has(name) || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nameWithDigest(fmt.Sprintf("%s %s %s", key.Name, key.Type, key.ID))
	}
	return name
}

// nameWithDigest makes an object's name of any text. The digest keeps apart texts that differ
// only in characters which such a name cannot have.
func nameWithDigest(text string) string {
	words := notAlphanumeric.ReplaceAllString(strings.ToLower(strings.Replace(text, "*", "wildcard", 1)), "-")
	digest := sha256.Sum256([]byte(text))
	return strings.TrimPrefix(fmt.Sprintf("%.200s-%x", strings.Trim(words, "-"), digest[:4]), "-")
}
