package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// This file is the stored format. What one release writes, every later one must
// be able to read.

// maxSerial is beyond the reach of counting. A higher serial was typed in, and is
// ignored so that the next one cannot overflow.
const maxSerial = 1 << 62

// zoneLabel is the value of a zone's LabelZone.
func zoneLabel(z record.ZoneKey) string { return hash(string(z.Domain), z.View) }

// objectName is a hash because a DNS name may have "*" or "_", or be too long.
func objectName(z record.ZoneKey, name record.Name) string {
	return hash(string(z.Domain), z.View, string(name))
}

// headName is the object name of a zone's head. No DNS name has an @.
func headName(z record.ZoneKey) string { return objectName(z, "@") }

// hash keeps 160 bits, too many for a tenant to find two names that collide.
func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:20])
}

// entry is what one DNSRecord says.
type entry struct {
	zone   record.ZoneKey
	name   record.Name
	serial int64
	// sets are sorted, and their Owner has a holder but no ID. A tombstone has no sets.
	sets []record.Set
	// version is the resource version of the DNSRecord that it was decoded from.
	version string
}

// lastBatch is the highest serial among a zone's entries, and how many of them have it.
type lastBatch struct{ serial, entries int64 }

func (b *lastBatch) add(serial int64) {
	if serial > b.serial {
		*b = lastBatch{serial: serial}
	}
	if serial == b.serial {
		b.entries++
	}
}

// count returns how many writes to names there have been. Zero is no serial of a Backend's.
func (b lastBatch) count() int64 {
	if b.serial == 0 {
		return 0
	}
	return b.serial + b.entries - 1
}

func (e entry) tombstone() bool { return len(e.sets) == 0 }

func (e entry) equal(o entry) bool {
	return e.serial == o.serial && record.Equal(e.sets, o.sets)
}

func (e entry) encode(namespace string) *v1alpha1.DNSRecord {
	object := &v1alpha1.DNSRecord{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace,
			Name:      objectName(e.zone, e.name),
			Labels:    map[string]string{v1alpha1.LabelZone: zoneLabel(e.zone)},
		},
		Spec: v1alpha1.DNSRecordSpec{Domain: string(e.zone.Domain), View: e.zone.View, Name: string(e.name), Serial: e.serial},
	}
	main := e.mainHolder()
	object.Spec.Holder = encodeHolder(main)
	for _, set := range e.sets {
		stored := v1alpha1.RecordSet{Type: v1alpha1.RecordType(set.Type), TTL: int32(min(set.TTL, math.MaxInt32))}
		if set.Owner.Holder != main {
			stored.Holder = encodeHolder(set.Owner.Holder)
		}
		for _, t := range set.Targets {
			stored.Targets = append(stored.Targets, v1alpha1.RecordTarget{Value: t.Value, AvailabilityZone: t.AvailabilityZone})
		}
		for _, g := range set.Settings.Get().Weights.Groups() {
			stored.Weights = append(stored.Weights, v1alpha1.RecordWeight{Weight: int32(g.Weight), Values: g.Values})
		}
		object.Spec.Sets = append(object.Spec.Sets, stored)
	}
	return object
}

// mainHolder returns what goes in spec.holder: the holder of the first set. A set cannot say
// that it has no holder except by leaving spec.holder out, so any such set makes it zero.
func (e entry) mainHolder() record.Object {
	if e.tombstone() || slices.ContainsFunc(e.sets, func(s record.Set) bool { return s.Owner.Holder == record.Object{} }) {
		return record.Object{}
	}
	return e.sets[0].Owner.Holder
}

func encodeHolder(h record.Object) *v1alpha1.ObjectRef {
	if h == (record.Object{}) {
		return nil
	}
	return &v1alpha1.ObjectRef{Kind: string(h.Kind), Namespace: h.Namespace, Name: h.Name}
}

// decode reads a DNSRecord, unless it is a stray: one whose object name or label
// is not what its spec calls for. Strays are neither read nor served, so a name
// never has two DNSRecords, and the leader sees exactly what the replicas do. The
// head counts as one, as it does to the releases that had none.
func decode(object *v1alpha1.DNSRecord) (e entry, ok bool) {
	spec := object.Spec
	e = entry{zone: record.ZoneKey{Domain: record.Name(spec.Domain), View: spec.View}, name: record.Name(spec.Name)}
	if parsed, err := record.ParseName(spec.Name); err != nil || parsed != e.name || !e.name.Within(e.zone.Domain) ||
		object.Name != objectName(e.zone, e.name) || object.Labels[v1alpha1.LabelZone] != zoneLabel(e.zone) {
		return entry{}, false
	}
	e.version = object.ResourceVersion
	if spec.Serial <= maxSerial {
		e.serial = spec.Serial
	}
	for _, stored := range spec.Sets {
		set := e.decodeSet(stored)
		if h := cmp.Or(stored.Holder, spec.Holder); h != nil {
			set.Owner.Holder = record.Object{Kind: record.Kind(h.Kind), Namespace: h.Namespace, Name: h.Name}
		}
		if i, repeated := slices.BinarySearchFunc(e.sets, set, record.Compare); repeated {
			e.sets[i].Targets = nil
		} else {
			e.sets = slices.Insert(e.sets, i, set)
		}
	}
	return e, true
}

// decodeSet gives a set that cannot be served no targets. Like a leftover marker,
// it then keeps its holder and is rewritten or removed by the publisher.
func (e entry) decodeSet(stored v1alpha1.RecordSet) record.Set {
	unservable := record.Set{Name: e.name, Type: record.Type(stored.Type), TTL: uint32(max(stored.TTL, 0))}
	set := unservable
	for _, t := range stored.Targets {
		target, err := record.ParseTarget(set.Type, t.Value)
		if err != nil {
			return unservable
		}
		target.AvailabilityZone = t.AvailabilityZone
		set.Targets = append(set.Targets, target)
	}
	set.Targets = record.SortTargets(set.Targets)
	if nameserver.Check(e.zone.Domain, set) != nil {
		return unservable
	}
	var groups []record.WeightedGroup
	for _, w := range stored.Weights {
		groups = append(groups, record.WeightedGroup{Weight: uint8(w.Weight), Values: w.Values})
	}
	if weights := record.NewWeights(groups...); weights != "" && weights.Fit(set) {
		set.Settings = set.Settings.WithWeights(weights)
	}
	return set
}
