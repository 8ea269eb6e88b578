package store_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

func testExam(t *testing.T, s *cluster) {
	backendtest.Run(t, func(*testing.T) backendtest.Zone {
		return backendtest.Zone{Domain: "example.com", SlashOnlyInReverseNames: true, Open: func() backend.Backend { return s.open("") }}
	})
}

// expectStored compares each DNSRecord's serial, with "-" after a tombstone's.
func (s *cluster) expectStored(t *testing.T, want map[record.Name]string) {
	t.Helper()
	got := map[record.Name]string{}
	for name, object := range s.objects(t) {
		if got[name] = fmt.Sprint(object.Spec.Serial); len(object.Spec.Sets) == 0 {
			got[name] += "-"
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("stored serials (-want +got):\n%s", diff)
	}
}

func testTombstones(t *testing.T, s *cluster) {
	l := s.lead(t, "")
	l.put(t, web, set(web, record.A, "192.0.2.1"))
	l.put(t, other, set(other, record.A, "192.0.2.2"))
	l.put(t, other)
	s.expectStored(t, map[record.Name]string{web: "1", other: "3-"})
	l.put(t, web)
	s.expectStored(t, map[record.Name]string{web: "4-"})

	l = s.lead(t, "")
	l.put(t, other, set(other, record.A, "192.0.2.2"))
	s.expectStored(t, map[record.Name]string{other: "5"})
	l.put(t, other)
	l.put(t, other, set(other, record.A, "192.0.2.3"))
	s.expectStored(t, map[record.Name]string{other: "7"})
}

func testBatch(t *testing.T, s *cluster) {
	create := func(name record.Name) record.Change {
		return record.Change{Name: name, New: []record.Set{set(name, record.A, "192.0.2.1")}}
	}
	const third, fourth = "third.example.com", "fourth.example.com"
	l := s.lead(t, "")
	must(t, l.backend.Apply(t.Context(), []record.Change{create(web), create(other)}))
	s.lead(t, "").put(t, third, set(third, record.A, "192.0.2.3"))
	s.expectStored(t, map[record.Name]string{web: "1", other: "1", third: "3"})

	separate, ok := errors.AsType[*backend.SeparateError](l.backend.Apply(t.Context(), []record.Change{create(third), create(fourth)}))
	if !ok || !errors.Is(separate.Errs[0], backend.ErrStale) || separate.Errs[1] != nil {
		t.Errorf("got %#v, want the first change stale and the second made", separate)
	}
}

// stalling is a client whose creation of one name's DNSRecord waits for that of another.
type stalling struct {
	client.Client
	slow, awaited record.Name
	created       chan struct{}
}

func (c stalling) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	switch record.Name(object.(*v1alpha1.DNSRecord).Spec.Name) {
	case c.slow:
		<-c.created
	case c.awaited:
		defer close(c.created)
	}
	return c.Client.Create(ctx, object, options...)
}

func testLatecomers(t *testing.T, s *cluster) {
	const third, invalid = "third.example.com", "invalid.example.com"
	s.client = stalling{Client: s.client, slow: web, awaited: other, created: make(chan struct{})}
	l, signal := s.lead(t, ""), make(chan struct{}, 1)
	signal <- struct{}{}
	late := backend.Latecomers{Signal: signal, Take: func(int) []record.Change {
		return []record.Change{
			{Name: invalid, New: []record.Set{set(invalid, record.A, "192.0.2.1"), set(invalid, record.CNAME, "example.net")}},
			{Name: other, New: []record.Set{set(other, record.A, "192.0.2.2")}},
		}
	}}
	err := l.backend.Traits().ApplyOpen(t.Context(), []record.Change{{Name: web, New: []record.Set{set(web, record.A, "192.0.2.1")}}}, late)
	if separate, ok := errors.AsType[*backend.SeparateError](err); !ok || separate.Errs[0] != nil || !errors.Is(separate.Errs[1], backend.ErrRefused) || separate.Errs[2] != nil {
		t.Errorf("got %#v, want only the second change refused", err)
	}
	l.put(t, third, set(third, record.A, "192.0.2.3"))
	s.expectStored(t, map[record.Name]string{web: "1", other: "1", third: "3"})
}

// signalling is a client that announces another latecomer after each creation but that of web, which it lets go first.
type signalling struct {
	client.Client
	first, signal chan struct{}
}

func (c signalling) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	if record.Name(object.(*v1alpha1.DNSRecord).Spec.Name) == web {
		defer close(c.first)
		return c.Client.Create(ctx, object, options...)
	}
	<-c.first
	defer func() { c.signal <- struct{}{} }()
	return c.Client.Create(ctx, object, options...)
}

func testTrickle(t *testing.T, s *cluster) {
	signal := make(chan struct{}, 1)
	s.client = signalling{Client: s.client, first: make(chan struct{}), signal: signal}
	l := s.lead(t, "")
	signal <- struct{}{}
	late := backend.Latecomers{Signal: signal, Take: func(room int) []record.Change {
		if room == 0 {
			t.Error("the batch took latecomers until it was full")
			return nil
		}
		name := record.Name(fmt.Sprintf("late-%d.example.com", room))
		return []record.Change{{Name: name, New: []record.Set{set(name, record.A, "192.0.2.2")}}}
	}}
	must(t, l.backend.Traits().ApplyOpen(t.Context(), []record.Change{{Name: web, New: []record.Set{set(web, record.A, "192.0.2.1")}}}, late))
}

func testRevivedTombstone(t *testing.T, s *cluster) {
	deposed := s.lead(t, "")
	deposed.put(t, web, set(web, record.A, "192.0.2.1"))
	deposed.put(t, web)
	s.lead(t, "").put(t, web, set(web, record.A, "192.0.2.2"))
	deposed.put(t, other, set(other, record.A, "192.0.2.3"))
	if object := s.objects(t)[web]; object == nil || len(object.Spec.Sets) == 0 {
		t.Errorf("%s is %v, want its new records", web, object)
	}
}

// Only a set whose holder differs names it, so a name with one holder is stored as it always was.
func testHolders(t *testing.T, s *cluster) {
	l := s.lead(t, "")
	address, mail, text := set(web, record.A, "192.0.2.1"), set(web, record.MX, "10 mx.example.net."), set(web, record.TXT, `"spf"`)
	mail.Owner.Holder.Name = "mail"
	unheld := text
	unheld.Owner.Holder = record.Object{}
	name := func(holder *v1alpha1.ObjectRef) string { return ptr.Deref(holder, v1alpha1.ObjectRef{Name: "-"}).Name }
	for _, step := range []struct {
		sets []record.Set
		// want is spec.holder, and then each set's.
		want string
	}{
		{[]record.Set{address, text}, "web - -"},
		{[]record.Set{address, mail, text}, "web - mail -"},
		{[]record.Set{address, mail, unheld}, "- web mail -"},
		{[]record.Set{mail}, "mail -"},
	} {
		l.put(t, web, step.sets...)
		spec := s.objects(t)[web].Spec
		got := name(spec.Holder)
		for _, stored := range spec.Sets {
			got += " " + name(stored.Holder)
		}
		if l.read(t); got != step.want || !record.Equal(l.known[web], step.sets) {
			t.Errorf("stored the holders %q, want %q; read %#v", got, step.want, l.known[web])
		}
	}
}

func testAbsurdSerial(t *testing.T, s *cluster) {
	l := s.lead(t, "")
	l.put(t, web, set(web, record.A, "192.0.2.1"))
	object := s.objects(t)[web]
	object.Spec.Serial = math.MaxInt64
	must(t, s.client.Update(t.Context(), object))
	l.read(t)
	l.put(t, other, set(other, record.A, "192.0.2.2"))
	if got := s.objects(t)[other].Spec.Serial; got != 2 {
		t.Errorf("the next serial is %d, want 2", got)
	}
}

func testRefusals(t *testing.T, s *cluster) {
	inZone := func(availabilityZone string) record.Set {
		a := set(web, record.A, "192.0.2.1")
		a.Targets[0].AvailabilityZone = availabilityZone
		return a
	}
	weighted := set(web, record.A, "192.0.2.1")
	weighted.ID = "blue"
	tooLong := set(web, record.TXT, strings.Repeat(`"`+strings.Repeat("x", 255)+`" `, 240)+`"x"`)

	l := s.lead(t, "")
	for name, sets := range map[string][]record.Set{
		"CNAME beside an A":            {set(web, record.A, "192.0.2.1"), set(web, record.CNAME, "lb.example.net.")},
		"set identifier":               {weighted},
		"type that the schema lacks":   {set(web, "HINFO", `"cpu" "os"`)},
		"too large for DNS":            {tooLong},
		"too large for etcd":           {inZone(strings.Repeat("x", 1600<<10))},
		"too large for etcd's client":  {inZone(strings.Repeat("x", 2500<<10))},
		"too large for the API server": {inZone(strings.Repeat("x", 4<<20))},
	} {
		if err := l.try(t.Context(), web, sets...); !errors.Is(err, backend.ErrRefused) {
			t.Errorf("%s: Apply = %v, want ErrRefused", name, err)
		}
	}
	s.expectStored(t, map[record.Name]string{})
	if l.backend.Traits().Check(tooLong) == nil {
		t.Error("Check accepts a set that no DNS message can hold")
	}
}

func testAPIErrors(t *testing.T, s *cluster) {
	as := func(edit func(*rest.Config)) *cluster {
		config := rest.CopyConfig(s.config)
		edit(config)
		return &cluster{client: newClient(t, config), namespace: s.namespace}
	}
	gone := "http://" + loopback.Reserve(t).String()

	for name, tc := range map[string]struct {
		store       *cluster
		read, write error
	}{
		"no namespace":   {&cluster{client: s.client, namespace: "missing"}, nil, backend.ErrNoZone},
		"no permissions": {as(func(c *rest.Config) { c.Impersonate.UserName = "nobody" }), backend.ErrReadRefused, backend.ErrCredentials},
		"no server":      {as(func(c *rest.Config) { c.Host = gone }), backend.ErrUnreachable, backend.ErrUnreachable},
	} {
		l := &leader{backend: tc.store.open("")}
		if _, err := l.backend.Read(t.Context(), ""); !errors.Is(err, tc.read) {
			t.Errorf("%s: Read = %v, want %v", name, err, tc.read)
		}
		if err := l.try(t.Context(), web, set(web, record.A, "192.0.2.1")); !errors.Is(err, tc.write) {
			t.Errorf("%s: Apply = %v, want %v", name, err, tc.write)
		}
	}
}
