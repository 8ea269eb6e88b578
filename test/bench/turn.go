package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// subject is a program and its settings.
type subject string

const (
	onBIND      subject = "Zonesmith"
	builtin     subject = "Zonesmith, built-in backend"
	bestPeer    subject = "ExternalDNS, best flags"
	defaultPeer subject = "ExternalDNS, defaults"
)

func (s subject) isOurs() bool { return s == onBIND || s == builtin }

// turnLimit ends a turn whose names never answer.
const turnLimit = 25 * time.Minute

// turn is one subject at work in a world.
type turn struct {
	*figures
	subject subject
	world   *world
	listen  rig.Addresses
	command []string
	logPath string
	process *process
	// server answers the queries. Tap is nil if that is Zonesmith itself.
	server netip.AddrPort
	tap    *tap
	key    dnstest.Key
	// fail ends the turn's context, as when the subject exits by itself.
	fail context.CancelCauseFunc
}

// take starts a subject on an empty zone, and calls measure once all names answer.
func (b *bench) take(ctx context.Context, w *world, s subject, f *figures, measure func(context.Context, *turn) error) (err error) {
	b.say("%s", s)
	listen, err := rig.FreeAddresses()
	if err != nil {
		return err
	}
	t := &turn{figures: f, subject: s, world: w, listen: listen, server: listen.DNS, logPath: filepath.Join(b.dir, fmt.Sprintf("%s, %s.log", s, w.kind))}
	ctx, t.fail = context.WithCancelCause(ctx)
	defer t.fail(nil)
	defer time.AfterFunc(turnLimit, func() { t.fail(fmt.Errorf("not done after %s", turnLimit)) }).Stop()

	if s != builtin {
		bind, stop, startErr := b.startBIND(ctx, dnstest.Options{})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
		t.server, t.tap, t.key = bind.Addr, bind.tap, bind.Key
	}
	if !s.isOurs() {
		t.command = b.peerCommand(s, t, t.key)
	} else {
		t.command = b.ourCommand(t)
		if err := t.applyZone(ctx, t.key); err != nil {
			return err
		}
	}

	if err := t.launch(); err != nil {
		return err
	}
	defer func() {
		t.process.stop()
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			err = fmt.Errorf("%s: %w\nIts log ends:\n%s", s, err, t.process.logTail())
		}
	}()
	complete, err := t.awaitAll(ctx, w.objects)
	if err != nil {
		return err
	}
	t.start = complete.Sub(t.process.started)
	return measure(ctx, t)
}

func (t *turn) launch() error {
	p, err := launch(t.command, t.logPath, t.fail)
	if err == nil {
		t.process = p
	}
	return err
}

// ourCommand leaves every setting at its default, the lease included.
func (b *bench) ourCommand(t *turn) []string {
	return []string{
		string(b.zonesmith), "run", "--kubeconfig=" + t.world.cluster.Kubeconfig, "--dns-address=" + t.listen.DNS.String(),
		"--health-address=" + t.listen.Health.String(), "--metrics-address=" + t.listen.Metrics.String(),
	}
}

func (b *bench) peerCommand(s subject, t *turn, key dnstest.Key) []string {
	command := []string{
		b.peer, "--kubeconfig=" + t.world.cluster.Kubeconfig, "--metrics-address=" + t.listen.Metrics.String(),
		"--source=service", "--policy=sync", "--registry=txt", "--txt-owner-id=bench", "--domain-filter=" + domain,
		"--annotation-prefix=" + v1alpha1.PrefixExternalDNSAlpha, "--provider=rfc2136", "--rfc2136-zone=" + domain, "--rfc2136-tsig-axfr",
		"--rfc2136-host=" + t.tap.address.Addr().String(), fmt.Sprint("--rfc2136-port=", t.tap.address.Port()),
		"--rfc2136-tsig-keyname=" + key.Name, "--rfc2136-tsig-secret-alg=" + key.Algorithm, "--rfc2136-tsig-secret=" + key.Secret,
	}
	if s == bestPeer {
		command = append(command, "--events", "--min-event-sync-interval=0s", "--interval=100ms")
	}
	return command
}

// zoneManifest takes a name and a domain.
const zoneManifest = `
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: %s}
spec:
  domain: %s
  allow: [{namespaceSelector: {}}]
`

const rfc2136Manifest = zoneManifest + `  backend:
    rfc2136:
      servers: [%q]
      tsig: {keyName: %q, algorithm: %q, secretRef: {name: tsig, key: secret}}
---
apiVersion: v1
kind: Secret
metadata: {name: tsig, namespace: ` + rig.SystemNamespace + `}
stringData: {secret: %q}
`

// applyZone replaces the zone of an earlier turn, since a zone's backend cannot change.
func (t *turn) applyZone(ctx context.Context, key dnstest.Key) error {
	err := t.world.client.CoreV1().RESTClient().Delete().AbsPath("/apis/zonesmith.dev/v1alpha1/dnszones").Do(ctx).Error()
	if err != nil {
		return fmt.Errorf("delete the DNSZones: %w", err)
	}
	if t.world.kind == zonedIngresses {
		return each(ctx, t.world.objects, func(ctx context.Context, o *object) error {
			return t.world.cluster.Apply(ctx, fmt.Appendf(nil, zoneManifest, o.name, o.domain))
		})
	}
	if t.tap == nil {
		return t.world.cluster.Apply(ctx, fmt.Appendf(nil, zoneManifest, "bench", domain))
	}
	return t.world.cluster.Apply(ctx, fmt.Appendf(nil, rfc2136Manifest, "bench", domain, t.tap.address, key.Name, key.Algorithm, key.Secret))
}

// tappedBIND is a server whose updates and transfers go through a tap.
type tappedBIND struct {
	*dnstest.Server
	tap *tap
}

func (b *bench) startBIND(ctx context.Context, options dnstest.Options) (_ tappedBIND, stop func() error, _ error) {
	server, err := b.bind.Start(ctx, options)
	if err != nil {
		return tappedBIND{}, nil, err
	}
	tap, err := newTap(server.Addr)
	if err != nil {
		return tappedBIND{}, nil, errors.Join(err, server.Close())
	}
	return tappedBIND{server, tap}, func() error { return errors.Join(tap.listener.Close(), server.Close()) }, nil
}
