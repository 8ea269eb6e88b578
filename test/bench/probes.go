package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// chargeProbes has one server probed under many names, each of which is a probe of its own.
func (b *bench) chargeProbes(ctx context.Context, t *turn) error {
	p, f := b.healthPlan, &b.health
	f.probes, f.probeCores = p.probes, map[string]float64{}
	for _, check := range []string{"http", "https"} {
		b.say("%s probes by %s", count(p.probes), check)
		var served atomic.Int64
		server, err := startProbed(check, func(http.ResponseWriter, *http.Request) { served.Add(1) })
		if err != nil {
			return err
		}
		defer server.Close()
		target := netip.MustParseAddrPort(server.Listener.Addr().String())
		err = t.world.patchZone(ctx, fmt.Sprintf(`{"allow":[{"namespaceSelector":{},"probes":{"cidrs":["127.0.0.0/8"],"ports":[%d],"maxTargets":%d,"interval":%q}}]}`,
			target.Port(), p.probes, p.probeInterval))
		if err := errors.Join(err, t.world.askForProbes(ctx, p.probes, check, target)); err != nil {
			return err
		}
		// A target's first results change the ledger, and after three rounds all have had those.
		for served.Load() < int64(3*p.probes) && err == nil {
			err = sleep(ctx, lull)
		}
		before, cpuErr := t.process.cpu()
		sent := served.Load()
		err = errors.Join(err, cpuErr, sleep(ctx, 2*p.probeInterval))
		after, cpuErr := t.process.cpu()
		sent = served.Load() - sent
		if err := errors.Join(err, cpuErr, t.world.cluster.Client.DeleteAllOf(ctx, &v1alpha1.DNSName{}, client.InNamespace(healthNamespace))); err != nil {
			return err
		}
		f.probeCores[check] = (after - before).Seconds() / float64(sent) * float64(p.probes) / p.probeInterval.Seconds()
	}
	return nil
}

// startProbed starts the server that all probes go to. It has an ECDSA key, because signing with
// httptest's RSA key would take the cores that Zonesmith needs.
func startProbed(check string, handler http.HandlerFunc) (*httptest.Server, error) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	if check == "http" {
		server.Start()
		return server, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		return nil, err
	}
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	server.StartTLS()
	return server, nil
}
