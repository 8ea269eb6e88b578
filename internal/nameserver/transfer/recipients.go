package transfer

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// replyTimeout is how long a secondary has to answer one message.
const replyTimeout = 2 * time.Second

// Recipient is a secondary that is notified of the changes to one zone.
type Recipient struct {
	Zone    record.ZoneKey
	Address netip.AddrPort
	// Key signs the messages, unless it is zero.
	Key tsig.Key
}

// exchange sends a message over UDP. It may return a reply together with an error in its signature.
func (r Recipient) exchange(ctx context.Context, message *dns.Msg) (*dns.Msg, error) {
	client := dns.Client{Timeout: replyTimeout}
	if r.Key != (tsig.Key{}) {
		client.TsigProvider = r.Key
		r.Key.Stamp(message)
	}
	conn, err := client.DialContext(ctx, r.Address.String())
	if err != nil {
		return nil, err
	}
	// The DNS library heeds a context's deadline, but not its end.
	ctx, done := context.WithCancel(ctx)
	defer done()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	reply, _, err := client.ExchangeWithConnContext(ctx, message, conn)
	return reply, err
}

// tasks runs a goroutine for each recipient, so that a dead one delays no other.
type tasks struct {
	run     func(context.Context, *task)
	running sync.WaitGroup

	mu     sync.Mutex
	byZone map[record.ZoneKey][]*task
}

type task struct {
	Recipient
	// changed receives when the zone has a new serial.
	changed chan struct{}
	stop    context.CancelFunc
	// health is a Monitor's, and is guarded by the lock of the tasks. It is nil until it is known.
	health *Health
}

// SetRecipients says who a zone's recipients are, from now until the context ends.
func (ts *tasks) SetRecipients(ctx context.Context, zone record.ZoneKey, recipients []Recipient) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	var next []*task
	old := ts.byZone[zone]
	for _, r := range recipients {
		same := func(t *task) bool { return t.Recipient == r }
		if i := slices.IndexFunc(old, same); i >= 0 {
			next = append(next, old[i])
			old = slices.Delete(old, i, i+1)
		} else if !slices.ContainsFunc(next, same) {
			next = append(next, ts.start(ctx, r))
		}
	}
	for _, t := range old {
		t.stop()
	}
	if ts.byZone == nil {
		ts.byZone = map[record.ZoneKey][]*task{}
	}
	if ts.byZone[zone] = next; len(next) == 0 {
		delete(ts.byZone, zone)
	}
}

func (ts *tasks) start(ctx context.Context, r Recipient) *task {
	ctx, stop := context.WithCancel(ctx)
	t := &task{Recipient: r, changed: make(chan struct{}, 1), stop: stop}
	ts.running.Go(func() { ts.run(ctx, t) })
	return t
}

// Changed says that a zone has a new serial. It does not block.
func (ts *tasks) Changed(zone record.ZoneKey) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.byZone[zone] {
		select {
		case t.changed <- struct{}{}:
		default:
		}
	}
}

// Wait returns when nothing more is sent. The contexts of SetRecipients must have ended.
func (ts *tasks) Wait() {
	// A SetRecipients that is under way may still start a task. No later one does.
	ts.mu.Lock()
	ts.byZone = nil
	ts.mu.Unlock()
	ts.running.Wait()
}
