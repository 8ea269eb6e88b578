package transfer

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/miekg/dns"
)

const (
	// notifyPause gathers a burst of changes into few messages.
	notifyPause = 200 * time.Millisecond
	// A message that gets no answer is sent notifyAttempts times, the second after
	// firstRetry and each later one after twice as long.
	notifyAttempts = 6
	firstRetry     = time.Second
)

// Notifier sends NOTIFY messages. Every replica has one, so whichever a secondary
// asks, it gets one more NOTIFY after the slowest replica has the change. A new
// recipient is notified at once, as it may have missed something.
type Notifier struct {
	tasks
	log *slog.Logger
}

// NewNotifier returns a notifier with no recipients.
func NewNotifier(log *slog.Logger) *Notifier {
	n := &Notifier{log: log}
	n.run = n.keepNotifying
	return n
}

func (n *Notifier) keepNotifying(ctx context.Context, t *task) {
	log := n.log.With("domain", t.Zone.Domain, "view", t.Zone.View, "secondary", t.Address)
	var retry <-chan time.Time
	for attempt, failing := 1, false; ; {
		err := t.notify(ctx)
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
		case <-t.changed:
			attempt = 1
		}
	}
}

// notify leaves out the SOA, which is optional: without it a secondary always asks,
// though another replica has notified it of the same serial.
func (r Recipient) notify(ctx context.Context) error {
	reply, err := r.exchange(ctx, new(dns.Msg).SetNotify(r.Zone.Domain.FQDN()))
	if reply != nil && reply.Rcode != dns.RcodeSuccess {
		return fmt.Errorf("it answered %s; check that it has the zone, and accepts NOTIFY with this key or from this address", dns.RcodeToString[reply.Rcode])
	}
	return err
}
