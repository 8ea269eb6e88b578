package transfer

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

const (
	// notifyPause gathers a burst of changes into few messages.
	notifyPause = 200 * time.Millisecond
	// A message that gets no answer is sent notifyAttempts times, the second after
	// firstRetry and each later one after twice as long.
	notifyAttempts = 6
	firstRetry     = time.Second
	notifyTimeout  = 2 * time.Second
)

// Recipient is a secondary that is notified of the changes to one zone.
type Recipient struct {
	Zone    record.ZoneKey
	Address netip.AddrPort
	// Key signs the messages, unless it is zero.
	Key tsig.Key
}

// Notifier sends NOTIFY messages. Every replica has one, so whichever a secondary
// asks, it gets one more NOTIFY after the slowest replica has the change.
type Notifier struct {
	log     *slog.Logger
	running sync.WaitGroup

	mu      sync.Mutex
	senders map[record.ZoneKey][]*sender
}

// sender works for one recipient, so that a dead one delays no other.
type sender struct {
	Recipient
	wake chan struct{}
	stop context.CancelFunc
}

// NewNotifier returns a notifier with no recipients.
func NewNotifier(log *slog.Logger) *Notifier { return &Notifier{log: log} }

// SetRecipients says who is notified from now until the context ends. A new recipient
// is notified at once, as it may have missed something.
func (n *Notifier) SetRecipients(ctx context.Context, recipients []Recipient) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	old := n.senders
	n.senders = map[record.ZoneKey][]*sender{}
	for _, r := range recipients {
		id := r.Zone
		same := func(s *sender) bool { return s.Recipient == r }
		if i := slices.IndexFunc(old[id], same); i >= 0 {
			n.senders[id] = append(n.senders[id], old[id][i])
			old[id] = slices.Delete(old[id], i, i+1)
		} else if !slices.ContainsFunc(n.senders[id], same) {
			n.senders[id] = append(n.senders[id], n.start(ctx, r))
		}
	}
	for _, senders := range old {
		for _, s := range senders {
			s.stop()
		}
	}
}

// Changed says that a zone has a new serial. It does not block.
func (n *Notifier) Changed(zone record.ZoneKey) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.senders[zone] {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// Wait returns when nothing more is sent. The contexts of SetRecipients must have ended.
func (n *Notifier) Wait() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.running.Wait()
}

func (n *Notifier) start(ctx context.Context, r Recipient) *sender {
	ctx, stop := context.WithCancel(ctx)
	s := &sender{Recipient: r, wake: make(chan struct{}, 1), stop: stop}
	n.running.Go(func() { s.run(ctx, n.log.With("domain", r.Zone.Domain, "view", r.Zone.View, "secondary", r.Address)) })
	return s
}

func (s *sender) run(ctx context.Context, log *slog.Logger) {
	var retry <-chan time.Time
	for attempt, failing := 1, false; ; {
		err := s.send(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			log.Warn("A secondary does not take NOTIFY", "error", err)
		case err == nil && failing:
			log.Info("A secondary takes NOTIFY again")
		}
		if failing, retry = err != nil, nil; failing && attempt < notifyAttempts {
			retry = time.After(firstRetry << (attempt - 1))
		}
		select {
		case <-ctx.Done():
		case <-time.After(notifyPause):
		}
		select {
		case <-ctx.Done():
			return
		case <-retry:
			attempt++
		case <-s.wake:
			attempt = 1
		}
	}
}

// send leaves out the SOA, which is optional: without it a secondary always asks,
// though another replica has notified it of the same serial.
func (s *sender) send(ctx context.Context) error {
	client := dns.Client{Timeout: notifyTimeout}
	message := new(dns.Msg).SetNotify(s.Zone.Domain.FQDN())
	if s.Key != (tsig.Key{}) {
		client.TsigProvider = s.Key
		s.Key.Stamp(message)
	}
	conn, err := client.DialContext(ctx, s.Address.String())
	if err != nil {
		return err
	}
	// The DNS library heeds a context's deadline, but not its end.
	ctx, done := context.WithCancel(ctx)
	defer done()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	reply, _, err := client.ExchangeWithConnContext(ctx, message, conn)
	if reply != nil && reply.Rcode != dns.RcodeSuccess {
		return fmt.Errorf("it answered %s; check that it has the zone, and accepts NOTIFY with this key or from this address", dns.RcodeToString[reply.Rcode])
	}
	return err
}
