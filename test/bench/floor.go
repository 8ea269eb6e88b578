package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/miekg/dns"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// floor times the least that any controller must do for a change, with no subject
// running: hear of it from a watch, and send one signed update over an open connection.
// That has no prerequisites and no markers, and the clock stops at its reply.
func (b *bench) floor(ctx context.Context, w *world, p pace) (_ samples, err error) {
	var zone strings.Builder
	relays := map[string]*relay{}
	for _, o := range w.objects {
		fmt.Fprintf(&zone, "%s. A %s\n", o.hostname(), o.address)
		relays[o.name] = &relay{hostname: o.hostname(), updated: make(chan time.Time, 1)}
	}
	bind, stop, err := b.startBIND(ctx, dnstest.Options{Zones: map[record.Name]string{domain: zone.String()}})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, stop()) }()

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	list, err := w.client.CoreV1().Services("").List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return nil, err
	}
	watcher, err := w.client.CoreV1().Services("").Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	if err != nil {
		return nil, err
	}
	defer watcher.Stop()
	go func() { fail(relayAll(watcher, bind, relays)) }()

	return timeChanges(ctx, w, p, func(ctx context.Context, o *object, _ time.Time) (time.Time, error) {
		select {
		case at := <-relays[o.name].updated:
			return at, nil
		case <-ctx.Done():
			return time.Time{}, context.Cause(ctx)
		}
	})
}

// relay is what the floor keeps of one Service.
type relay struct {
	hostname string
	updated  chan time.Time
}

// relayAll makes an update of each event, until something fails.
func relayAll(watcher watch.Interface, bind tappedBIND, relays map[string]*relay) error {
	key := dns.Fqdn(bind.Key.Name)
	client := dns.Client{Net: "tcp", Timeout: time.Minute, TsigSecret: map[string]string{key: bind.Key.Secret}}
	conn, err := client.Dial(bind.tap.address.String())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	for event := range watcher.ResultChan() {
		service, ok := event.Object.(*corev1.Service)
		if !ok {
			return fmt.Errorf("the floor's watch failed: %v", event.Object)
		}
		r, hostname := relays[service.Name], service.Annotations[hostnameKey]
		if r == nil || r.hostname == hostname {
			continue
		}
		address := func(name string) []dns.RR {
			header := dns.RR_Header{Name: dns.Fqdn(name), Rrtype: dns.TypeA, Class: dns.ClassINET, Ttl: 300}
			return []dns.RR{&dns.A{Hdr: header, A: net.ParseIP(service.Annotations[targetKey])}}
		}
		update := new(dns.Msg).SetUpdate(dns.Fqdn(domain))
		update.RemoveRRset(address(r.hostname))
		update.Insert(address(hostname))
		update.SetTsig(key, dns.Fqdn(bind.Key.Algorithm), 300, time.Now().Unix())
		// A dns.Conn would sign each message as the sequel of the last.
		switch reply, _, err := client.ExchangeWithConn(update, &dns.Conn{Conn: conn.Conn}); {
		case err != nil:
			return fmt.Errorf("the floor's update failed: %w", err)
		case reply.Rcode != dns.RcodeSuccess:
			return fmt.Errorf("BIND answered %s to the floor's update", dns.RcodeToString[reply.Rcode])
		}
		r.hostname = hostname
		r.updated <- time.Now()
	}
	return errors.New("the floor's watch ended")
}
