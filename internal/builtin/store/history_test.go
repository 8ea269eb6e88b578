package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/nameserver/challenge"
	"github.com/zonesmith/zonesmith/internal/nameserver/transfer"
)

// TestSeededHistories has names and the head written, and DNSRecords deleted by hand,
// while replicas lag, list again and restart, and a secondary goes from one to
// another. The API server is a list of events.
func TestSeededHistories(t *testing.T) {
	kinds := map[transfer.Kind]int{}
	for seed := range uint64(30) {
		synctest.Test(t, func(t *testing.T) {
			h := &history{T: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), kinds: kinds, objects: map[string]*v1alpha1.DNSRecord{}, versions: map[uint32]string{}}
			h.run()
		})
	}
	if len(kinds) != 3 {
		t.Errorf("the transfers were %v, want some of each kind", kinds)
	}
}

var testZone = record.ZoneKey{Domain: "example.com"}

type event struct {
	object  *v1alpha1.DNSRecord
	deleted bool
}

type history struct {
	*testing.T
	seed   uint64
	random *rand.Rand
	kinds  map[transfer.Kind]int

	objects map[string]*v1alpha1.DNSRecord
	events  []event
	// count is that of the leader's writes to names. batch has those that carry batchSerial.
	count, batchSerial int64
	batch              map[record.Name]bool
	spec               v1alpha1.BuiltinBackend
	replicas           [3]*watcher
	// versions is what each serial has stood for, on any replica.
	versions map[uint32]string

	// secondary is its records but for the SOA.
	secondary    map[string]bool
	secondarySOA *dns.SOA
	// damaged says that something has been deleted since the last rest, and misled that
	// the secondary has since been to a blind replica.
	damaged, misled bool
}

// watcher is a replica, and how many events it has seen.
type watcher struct {
	watchStore
	seen   int
	serial uint32
	// blind says that it listed a damaged store, which it cannot always tell.
	blind bool
}

func (h *history) run() {
	h.spec.NameServers = []string{"ns.example.com"}
	for i := range h.replicas {
		h.restart(i)
	}
	for range 300 {
		i := h.random.IntN(len(h.replicas))
		switch r, dice := h.replicas[i], h.random.IntN(100); {
		case dice < 22:
			h.writeName()
		case dice < 27:
			h.addChallenge()
		case dice < 29:
			h.spec.SOA = &v1alpha1.SOA{Refresh: new(h.random.Int32N(3) + 1)}
			h.spec.Glue = []v1alpha1.Glue{{Name: "ns.example.com", Addresses: []string{h.address()}}}
		case dice < 31 && len(h.objects) > 0:
			h.remove(slices.Sorted(maps.Keys(h.objects))[h.random.IntN(len(h.objects))])
		case dice < 34 && (i > 0 || !h.damaged): // One replica witnesses all damage.
			h.list(r)
		case dice < 37:
			h.rest()
			h.restart(i)
		case dice < 70:
			h.watch(r, 1+h.random.IntN(6))
		case dice < 85:
			time.Sleep(time.Duration(h.random.IntN(700)) * time.Millisecond)
			h.tend(r)
		default:
			h.transfer(r)
		}
	}

	h.rest()
	h.restart(1)
	for _, r := range h.replicas {
		if r.serial != h.secondarySOA.Serial {
			h.Fatalf("seed %d: at rest a replica is at serial %d, and the secondary at %d", h.seed, r.serial, h.secondarySOA.Serial)
		}
	}
}

// rest lets everyone catch up and mend, after which the secondary must be right.
func (h *history) rest() {
	for range 5 {
		for _, r := range h.replicas {
			h.watch(r, len(h.events))
		}
		time.Sleep(repairTime)
		for _, r := range h.replicas {
			h.tend(r)
		}
	}
	for _, r := range h.replicas {
		r.blind = false
		h.check(r)
	}
	h.transfer(h.replicas[h.random.IntN(len(h.replicas))])
	if want := h.versions[h.replicas[0].serial]; text(h.secondary) != want {
		h.Fatalf("seed %d: at rest the secondary has\n%s\nwant\n%s", h.seed, text(h.secondary), want)
	}
	h.damaged, h.misled = false, false
}

func (h *history) address() string { return fmt.Sprint("192.0.2.", h.random.IntN(4)) }

func (h *history) name() record.Name {
	return record.Name([]string{"", "a.", "b.", "*.", "ns.", "_acme-challenge.a.", "_acme-challenge."}[h.random.IntN(7)] + "example.com")
}

func (h *history) write(object *v1alpha1.DNSRecord) {
	object.ResourceVersion = fmt.Sprint(len(h.events) + 1)
	h.objects[object.Name], h.events = object, append(h.events, event{object: object})
}

func (h *history) remove(name string) {
	h.events = append(h.events, event{h.objects[name], true})
	delete(h.objects, name)
	h.damaged = true
}

func (h *history) writeName() {
	name := h.name()
	if h.batch == nil || h.batch[name] || h.random.IntN(3) == 0 {
		// A failed write leaves a gap.
		h.batch, h.batchSerial = map[record.Name]bool{}, h.count+1+h.random.Int64N(2)
	}
	h.batch[name] = true
	h.count = h.batchSerial + int64(len(h.batch)) - 1
	e := entry{zone: testZone, name: name, serial: h.batchSerial}
	set := record.Set{Name: e.name, Type: record.A, TTL: 30 << h.random.IntN(2)}
	set.Targets = record.SortTargets([]record.Target{{Value: h.address()}, {Value: h.address()}})
	switch h.random.IntN(5) {
	case 0:
	case 1:
		set.Type, set.Targets = record.TXT, []record.Target{record.TextTarget(h.address())}
		e.sets = []record.Set{set}
	case 2:
		set.Type, set.Targets = record.CNAME, []record.Target{record.HostTarget("lb.example.net")}
		e.sets = []record.Set{set}
	default:
		e.sets = []record.Set{set}
	}
	h.write(e.encode(""))
}

func (h *history) addChallenge() {
	if object := h.objects[headName(testZone)]; object != nil {
		next := decodeHead(testZone, object)
		next.serial++
		next.challenges = append(next.challenges, challenge.Challenge{
			Name:  record.Name([]string{"_acme-challenge.a.example.com", "_acme-challenge.example.com"}[h.random.IntN(2)]),
			Value: record.TextTarget(h.address()).Value, TTL: 45, Expires: time.Now().Add(3 * time.Second),
		})
		h.write(next.encode(testZone, "", ""))
	}
}

// tend makes the replica's write if its condition holds. The first replica leads.
func (h *history) tend(r *watcher) {
	z, version := r.image(testZone), ""
	if object := h.objects[headName(testZone)]; object != nil {
		version = object.ResourceVersion
	}
	next, _ := z.nextHead(HeadSpec{Zone: testZone, Spec: h.spec.DeepCopy(), Leading: r == h.replicas[0]}, time.Now())
	if next != nil && version == z.headVersion {
		h.write(next.encode(testZone, "", ""))
	}
}

func (h *history) restart(i int) {
	ignore := func(record.ZoneKey) {}
	m := NewMirror(MirrorConfig{Catalog: nameserver.NewCatalog(), Lost: ignore, Advanced: ignore, ApexChanged: ignore, Due: ignore})
	m.SetViews(testZone.Domain, []nameserver.Zone{{Domain: testZone.Domain}})
	m.config.Catalog.SetLoaded()
	r := &watcher{watchStore: watchStore{m}}
	if last := h.replicas[i]; last != nil {
		r.serial = last.serial
	}
	h.replicas[i] = r
	h.list(r)
}

func (h *history) list(r *watcher) {
	var objects []any
	for _, name := range slices.Sorted(maps.Keys(h.objects)) {
		objects = append(objects, h.objects[name])
	}
	if err := r.Replace(objects, ""); err != nil {
		h.Fatal(err)
	}
	r.seen, r.blind = len(h.events), h.damaged
	h.check(r)
}

func (h *history) watch(r *watcher, most int) {
	for _, e := range h.events[r.seen:min(r.seen+most, len(h.events))] {
		take := r.Update
		if e.deleted {
			take = r.Delete
		}
		if err := take(e.object); err != nil {
			h.Fatal(err)
		}
		r.seen++
		h.check(r)
	}
}

func (r *watcher) ask(name string, typ uint16) []dns.RR {
	return r.config.Catalog.Reply(new(dns.Msg).SetQuestion(name, typ), netip.IPv6Loopback()).Answer
}

// check requires that the serial has not gone back, and that it stands for what it
// always has, in transfers and in answers.
func (h *history) check(r *watcher) {
	soa := r.ask("example.com.", dns.TypeSOA)[0].(*dns.SOA)
	if soa.Serial < r.serial {
		h.Fatalf("seed %d: the serial went from %d to %d", h.seed, r.serial, soa.Serial)
	}
	r.serial = soa.Serial
	whole, ok := r.Whole(testZone)
	if !ok || r.blind {
		return
	}
	rrs := recordsOf(h.T, whole)
	lines := map[string]bool{}
	for _, rr := range rrs {
		lines[rr.String()] = true
		if !slices.ContainsFunc(r.ask(rr.Header().Name, rr.Header().Rrtype), func(a dns.RR) bool { return a.String() == rr.String() }) {
			h.Fatalf("seed %d: %s is transferred, but is no answer", h.seed, rr)
		}
	}
	if known, ok := h.versions[soa.Serial]; ok && known != text(lines) {
		h.Fatalf("seed %d: serial %d stands for\n%s\nand for\n%s", h.seed, soa.Serial, known, text(lines))
	}
	h.versions[soa.Serial] = text(lines)
}

func text(lines map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(lines)), "\n") }

func recordsOf(t *testing.T, from transfer.Transfer) (rrs []dns.RR) {
	if err := from.Send(func(message []dns.RR) error { rrs = append(rrs, message...); return nil }); err != nil {
		t.Fatal(err)
	}
	return rrs
}

// transfer is a strict secondary: it removes only what it has, and adds only what it lacks.
func (h *history) transfer(r *watcher) {
	var since *uint32
	t, ok := r.Whole(testZone)
	if h.secondarySOA != nil {
		since = &h.secondarySOA.Serial
		if changes, known := r.Changes(testZone, *since); known {
			t, ok = changes, true
		}
	}
	if !ok {
		return
	}
	h.kinds[t.Kind()]++
	h.misled = h.misled || r.blind
	switch rrs := recordsOf(h.T, t); t.Kind() {
	case transfer.KindNone:
		return
	case transfer.KindWhole:
		h.secondary = map[string]bool{}
		for _, rr := range rrs {
			h.secondary[rr.String()] = true
		}
	case transfer.KindChanges:
		adding := true
		for _, rr := range rrs[1 : len(rrs)-1] {
			if rr.Header().Rrtype == dns.TypeSOA {
				adding = !adding
			}
			if h.secondary[rr.String()] == adding && !h.misled {
				h.Fatalf("seed %d: the changes do not fit the secondary at %s", h.seed, rr)
			}
			if h.secondary[rr.String()] = true; !adding {
				delete(h.secondary, rr.String())
			}
		}
	}
	if since != nil && t.SOA.Serial <= *since || !h.misled && text(h.secondary) != h.versions[t.SOA.Serial] {
		h.Fatalf("seed %d: the secondary has\n%s\nwant a later serial and\n%s", h.seed, text(h.secondary), h.versions[t.SOA.Serial])
	}
	h.secondarySOA = t.SOA
}
