package backendtest

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Domain is the zone of the sets that Set makes.
const Domain record.Name = "example.com"

// Set makes a set of ours from a line such as "web 300 A 192.0.2.1 | 192.0.2.2".
func Set(text string) record.Set {
	fields := strings.SplitN(text, " ", 4)
	ttl, badTTL := strconv.ParseUint(fields[1], 10, 32)
	s, err := set(fields[0], record.Type(fields[2]), strings.Split(fields[3], " | ")...).withTTL(uint32(ttl)).parse(Domain)
	if err := errors.Join(badTTL, err); err != nil {
		panic(err)
	}
	return s
}

// Driver calls a backend as the publisher does, for tests beyond the exam. It
// neither splits nor waits.
type Driver struct {
	t      *testing.T
	writer writer
}

// Drive reads a backend that stores owners, and closes it when the test ends.
func Drive(t *testing.T, b backend.Backend) *Driver {
	t.Helper()
	t.Cleanup(func() { Expect(t, b.Close(), nil) })
	d := &Driver{t, writer{backend: b}}
	Expect(t, d.Read(), nil)
	return d
}

// Read reads the zone again.
func (d *Driver) Read() error {
	contents, err := d.writer.backend.Read(d.t.Context(), "")
	if err == nil {
		d.writer.known = record.ByName(contents.Sets)
	}
	return err
}

// Sets returns what the last Read and the writes since have left, sorted.
func (d *Driver) Sets() []record.Set { return d.writer.sets() }

// Publish makes these the only sets of ours, in one Apply if any is needed.
func (d *Driver) Publish(sets ...record.Set) error {
	changes, err := d.writer.plan(d.t.Context(), record.Sort(slices.Clone(sets)))
	if err != nil || len(changes) == 0 {
		return err
	}
	if err := d.writer.backend.Apply(d.t.Context(), changes); err != nil {
		return err
	}
	for _, change := range changes {
		d.writer.known[change.Name] = change.New
	}
	return nil
}

// Settle publishes the sets, and fails the test unless a second pass after a Read
// would write nothing.
func (d *Driver) Settle(sets ...record.Set) {
	d.t.Helper()
	Expect(d.t, d.Publish(sets...), nil)
	Expect(d.t, d.Read(), nil)
	changes, err := d.writer.plan(d.t.Context(), record.Sort(slices.Clone(sets)))
	Expect(d.t, err, nil)
	for _, c := range changes {
		d.t.Fatalf("%s would be written again (-stored +wanted):\n%s", c.Name, diff(c.Old, c.New))
	}
}

// ClasslessDomain is a reverse zone for half of a /24 (RFC 2317).
const ClasslessDomain record.Name = "0/25.2.0.192.in-addr.arpa"

// PublishClassless creates and removes a PTR record in a backend for ClasslessDomain.
func PublishClassless(t *testing.T, b backend.Backend) {
	t.Helper()
	ptr, err := set("10", record.PTR, "web.example.com.").parse(ClasslessDomain)
	Expect(t, err, nil)
	d := Drive(t, b)
	d.Settle(ptr)
	d.Settle()
}

// Expect fails the test unless err is want, which may be nil, and has the phrases.
func Expect(t *testing.T, err, want error, phrases ...string) {
	t.Helper()
	if !errors.Is(err, want) || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(err.Error(), p) }) {
		t.Fatalf("got the error %q, want %v %q", err, want, phrases)
	}
}
