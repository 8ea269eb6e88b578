package store_test

import (
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// replica answers for example.com from what it has followed.
type replica struct {
	*store.Mirror
	catalog *nameserver.Catalog
	losses  atomic.Int32
}

func (s *cluster) follow(t *testing.T) *replica {
	t.Helper()
	r := &replica{catalog: nameserver.NewCatalog()}
	ignore := func(record.ZoneKey) {}
	r.Mirror = store.NewMirror(store.MirrorConfig{
		Client: s.client, Namespace: s.namespace, Catalog: r.catalog, Advanced: ignore, ApexChanged: ignore, Due: ignore,
		Lost: func(zone record.ZoneKey) {
			if zone == (record.ZoneKey{Domain: "example.com"}) {
				r.losses.Add(1)
			}
		},
	})
	stopped := make(chan error, 1)
	go func() { stopped <- r.Watch(t.Context(), s.config) }()
	select {
	case <-r.Loaded():
	case err := <-stopped:
		t.Fatal(err)
	}
	t.Cleanup(func() { must(t, <-stopped) })
	r.SetViews("example.com", []nameserver.Zone{{Domain: "example.com"}})
	r.catalog.SetLoaded()
	return r
}

// ask returns the data of the answer's records, or the code if there are none.
func (r *replica) ask(name record.Name, typ uint16) []string {
	reply := r.catalog.Reply(new(dns.Msg).SetQuestion(name.FQDN(), typ), netip.IPv6Loopback())
	if len(reply.Answer) == 0 {
		return []string{dns.RcodeToString[reply.Rcode]}
	}
	return record.FromRRs(reply.Answer)[0].Values()
}

// await waits for a name's addresses and the zone's serial.
func (r *replica) await(t *testing.T, name record.Name, want string, serial int) {
	t.Helper()
	eventually(t, string(name), fmt.Sprintf("%s at serial %d", want, serial), func() string {
		soa := strings.Fields(r.ask("example.com", dns.TypeSOA)[0])
		return strings.Join(r.ask(name, dns.TypeA), " ") + " at serial " + soa[2]
	})
}

func testReplicasAgree(t *testing.T, s *cluster) {
	first, l := s.follow(t), s.lead(t, "")
	agree := func(want string, serial int) {
		t.Helper()
		first.await(t, web, want, serial)
		s.follow(t).await(t, web, want, serial)
	}
	agree("NXDOMAIN", 0)
	l.put(t, web, set(web, record.A, "192.0.2.1"))
	l.put(t, web, set(web, record.A, "192.0.2.2"))
	s.lead(t, "internal").put(t, web, set(web, record.A, "10.0.0.1"))
	agree("192.0.2.2", 2)
	l.put(t, web)
	agree("NXDOMAIN", 3)
	l.put(t, other, set(other, record.A, "192.0.2.3"))

	object := s.objects(t)[other]
	object.Annotations = map[string]string{"backup": "done"}
	must(t, s.client.Update(t.Context(), object))
	l.put(t, web, set(web, record.A, "192.0.2.4"))
	agree("192.0.2.4", 5)
	if losses := first.losses.Load(); losses > 0 {
		t.Errorf("%d losses were reported, want none", losses)
	}
}

func testDamage(t *testing.T, cluster *cluster) {
	type object = v1alpha1.DNSRecord
	value := func(text string) func(*object) {
		return func(o *object) { o.Spec.Sets[0].Targets[0].Value = text }
	}
	for name, tc := range map[string]struct {
		edit   func(*object) // nil deletes
		answer string
	}{
		"deleted":         {nil, "NXDOMAIN"},
		"label removed":   {func(o *object) { o.Labels = nil }, "NXDOMAIN"},
		"sets removed":    {func(o *object) { o.Spec.Sets = nil }, "NXDOMAIN"},
		"type repeated":   {func(o *object) { o.Spec.Sets = append(o.Spec.Sets, o.Spec.Sets...) }, "NXDOMAIN"},
		"holder removed":  {func(o *object) { o.Spec.Holder = nil }, "192.0.2.1"},
		"another address": {value("198.51.100.1"), "198.51.100.1"},
		"no address":      {value("banana"), "NXDOMAIN"},
		"empty value":     {value(""), "NXDOMAIN"},
		"two lines":       {value("192.0.2.1\nother.example.com. A 198.51.100.1"), "NXDOMAIN"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newCluster(t, cluster.config)
			l, desired := s.lead(t, ""), set(web, record.A, "192.0.2.1")
			l.put(t, other, set(other, record.A, "192.0.2.2"))
			l.put(t, web, desired)
			r := s.follow(t)

			if damaged := s.objects(t)[web]; tc.edit == nil {
				must(t, s.client.Delete(t.Context(), damaged))
			} else {
				tc.edit(damaged)
				must(t, s.client.Update(t.Context(), damaged))
			}
			eventually(t, "the number of losses", 1, r.losses.Load)
			r.await(t, web, tc.answer, 2)
			r.await(t, other, "192.0.2.2", 2)

			if l.read(t); record.Equal(l.known[web], []record.Set{desired}) || len(l.known[other]) != 1 {
				t.Fatalf("read %v, want the damage to show in %s alone", l.known, web)
			}
			l.put(t, web, desired)
			r.await(t, web, "192.0.2.1", 3)
		})
	}
}

func testStrays(t *testing.T, s *cluster) {
	l := s.lead(t, "")
	l.put(t, web, set(web, record.A, "192.0.2.1"))
	original := s.objects(t)[web]
	for i, name := range []string{web, other, "WEB.example.com", "example.net", "", `..\`} {
		stray := &v1alpha1.DNSRecord{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: fmt.Sprint("copy-", i), Labels: original.Labels},
			Spec:       *original.Spec.DeepCopy(),
		}
		stray.Spec.Name, stray.Spec.Serial, stray.Spec.Sets[0].Targets[0].Value = name, 99, "198.51.100.1"
		must(t, s.client.Create(t.Context(), stray))
	}
	r := s.follow(t)
	r.await(t, web, "192.0.2.1", 1)
	r.await(t, other, "NXDOMAIN", 1)
	if l.read(t); len(l.known) != 1 || len(l.known[web]) != 1 {
		t.Errorf("read %v, want only what was written", l.known)
	}
}
