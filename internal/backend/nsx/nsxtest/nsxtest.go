// Package nsxtest stands in for NSX Manager, which no test can start. It serves the
// part of the Policy API that concerns project DNS, over TLS on loopback.
//
// It shares no code with the client, and refuses whatever the API's published
// models do not allow. Where they are silent, Options chooses the behaviour. The
// codes 400 and 600 stand for errors whose real codes are not published.
package nsxtest

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

// The credentials that are accepted, beside any client certificate given to Trust.
const (
	Username = "zonesmith"
	Password = "p&ss w=rd+1"
	Token    = "header.payload.signature"
)

// Options choose between behaviours that a real manager may have.
type Options struct {
	// Exclusive refuses a second record of one name and type, and a CNAME beside others.
	Exclusive bool
	// OneLabel refuses record names that are not a single label.
	OneLabel bool
	// AnyName takes wildcards and the apex, which VMware documents as refused.
	AnyName bool
	// Lax checks no revision for a deletion, and lets a creation overwrite.
	Lax bool
	// Lingering keeps a deleted record's ID unusable until Purge.
	Lingering bool
	// Early answers as the first versions of the API may: with the type name
	// ProjectDnsRecord, a final dot in domains, 204 for writes, revisions that do not
	// count by one, and a cursor on the last page.
	Early bool
	// ShortPages, if set, is the most results in a page, whatever was asked for.
	ShortPages int
	// MaxPageSize, if set, is the largest page_size that is not an error.
	MaxPageSize int
}

// Record is a DNS record, as far as a client can set it.
type Record struct {
	ID          string   `json:"id"`
	DisplayName string   `json:"display_name"`
	Description string   `json:"description,omitempty"`
	ZonePath    string   `json:"zone_path"`
	Name        string   `json:"record_name"`
	Type        string   `json:"record_type"`
	Values      []string `json:"record_values"`
	TTL         int      `json:"ttl"`
	Tags        []Tag    `json:"tags,omitempty"`
	// Protection is how the record looks to our user; empty means NOT_PROTECTED.
	Protection string `json:"_protection,omitempty"`
}

// Tag is one of a record's tags.
type Tag struct {
	Scope string `json:"scope"`
	Tag   string `json:"tag"`
}

type stored struct {
	Record
	revision int
	deleted  bool
}

// NSX is the state that its managers share. It is safe for concurrent use.
type NSX struct {
	options Options

	mu sync.Mutex
	// zones has domains by path, and records are by path too.
	zones   map[string]string
	records map[string]stored
	// sessions has, by cookie, the manager's address and the XSRF token.
	sessions map[string][2]string
	trusted  []byte
	hook     func(*http.Request) *Error
	logins   int
	failures []time.Time
	writes   int
}

// New returns an NSX with no zones and no managers.
func New(options Options) *NSX {
	return &NSX{options: options, zones: map[string]string{}, records: map[string]stored{}, sessions: map[string][2]string{}}
}

// Manager is one way in.
type Manager struct{ *httptest.Server }

// StartManager starts a manager that stops with the test, or at its Close.
func (n *NSX) StartManager(t testing.TB) Manager {
	server := loopback.NewUnstartedServer(t, n.handler())
	server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Tests fail handshakes on purpose.
	server.StartTLS()
	t.Cleanup(server.Close)
	return Manager{server}
}

// CA returns the manager's certificate in PEM.
func (m Manager) CA() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.Certificate().Raw})
}

// Thumbprint returns the SHA-256 of the manager's certificate.
func (m Manager) Thumbprint() string { return fmt.Sprintf("%X", sha256.Sum256(m.Certificate().Raw)) }

func (n *NSX) lock() (unlock func()) {
	n.mu.Lock()
	return n.mu.Unlock
}

// AddZone adds a zone at a policy path.
func (n *NSX) AddZone(path, domain string) {
	defer n.lock()()
	n.zones[path] = domain
}

// Zones returns the domains by path.
func (n *NSX) Zones() map[string]string {
	defer n.lock()()
	return maps.Clone(n.zones)
}

// Plant creates or replaces a record as someone else would, and checks nothing.
func (n *NSX) Plant(r Record) {
	defer n.lock()()
	path := recordPath(r.ZonePath, r.ID)
	next := stored{Record: r}
	if old, found := n.records[path]; found {
		next.revision = old.revision + 1
	}
	n.records[path] = next
}

// Remove deletes a record as someone else would.
func (n *NSX) Remove(r Record) {
	defer n.lock()()
	delete(n.records, recordPath(r.ZonePath, r.ID))
}

// Purge ends the second phase of all deletions.
func (n *NSX) Purge() {
	defer n.lock()()
	maps.DeleteFunc(n.records, func(_ string, r stored) bool { return r.deleted })
}

// Records returns the records that are not deleted, sorted by path.
func (n *NSX) Records() []Record {
	defer n.lock()()
	var records []Record
	for _, path := range slices.Sorted(maps.Keys(n.records)) {
		if r := n.records[path]; !r.deleted {
			records = append(records, r.Record)
		}
	}
	return records
}

// Trust accepts a client certificate, given in DER, as a principal identity.
func (n *NSX) Trust(certificate []byte) {
	defer n.lock()()
	n.trusted = certificate
}

// ExpireSessions makes every cookie worthless.
func (n *NSX) ExpireSessions() {
	defer n.lock()()
	clear(n.sessions)
}

// Intercept has hook see each request first. It may call NSX's methods, and an
// error that it returns is the reply.
func (n *NSX) Intercept(hook func(*http.Request) *Error) {
	defer n.lock()()
	n.hook = hook
}

// Logins counts the attempts to log in.
func (n *NSX) Logins() int {
	defer n.lock()()
	return n.logins
}

// Sessions counts those that are open.
func (n *NSX) Sessions() int {
	defer n.lock()()
	return len(n.sessions)
}

// Writes counts the attempts to write.
func (n *NSX) Writes() int {
	defer n.lock()()
	return n.writes
}
