package controller

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
)

func TestDrainingReplicaIsUnreadyAndAnswers(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	options := Options{DNSAddress: "127.0.0.1:0", Monitor: process.Addresses{
		Metrics: loopback.Reserve(t).String(), Health: loopback.Reserve(t).String(), Pprof: loopback.Reserve(t).String(),
	}}
	s, err := listen(options)
	must(err)
	defer s.close()
	draining, drained := make(chan struct{}), make(chan struct{})
	s.drain = func() {
		close(draining)
		<-drained
	}
	catalog := nameserver.NewCatalog()
	catalog.SetZones([]nameserver.Zone{{Domain: "example.com"}})
	catalog.SetLoaded()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error, 1)
	go func() { done <- s.run(ctx, catalog, func() bool { return true }) }()

	expect := func(url string, status int, text string) {
		t.Helper()
		response, err := http.Get("http://" + url)
		must(err)
		body, err := io.ReadAll(response.Body)
		must(err)
		must(response.Body.Close())
		if response.StatusCode != status || !strings.Contains(string(body), text) {
			t.Errorf("%s says %d %s; want %d and %q", url, response.StatusCode, body, status, text)
		}
	}
	expect(options.Monitor.Health+"/readyz", http.StatusOK, "ok")
	stop()
	<-draining
	expect(options.Monitor.Health+"/readyz", http.StatusServiceUnavailable, "stopping")
	expect(options.Monitor.Health+"/healthz", http.StatusOK, "ok")
	for _, network := range []string{"udp", "tcp"} {
		client := dns.Client{Net: network, Timeout: 30 * time.Second}
		_, _, err := client.Exchange(new(dns.Msg).SetQuestion("gone.example.com.", dns.TypeA), s.dnsAddress())
		must(err)
	}
	expect(options.Monitor.Pprof+"/debug/pprof/heap?debug=1", http.StatusOK, "heap profile")
	expect(options.Monitor.Metrics+"/metrics", http.StatusOK, `zonesmith_dns_queries_total{code="NXDOMAIN"} 2`)
	close(drained)
	must(<-done)
}
