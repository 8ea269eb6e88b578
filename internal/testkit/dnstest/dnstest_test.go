package dnstest_test

import (
	"net"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

func TestEditsSurviveARestart(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, dnstest.Options{Zones: map[record.Name]string{
			"example.com": "www A 192.0.2.1\nwww A 192.0.2.2\nold TXT gone",
			"example.org": "www A 192.0.2.9",
		}})
		err := server.Edit(t.Context(), "example.com", "delete www A 192.0.2.1", "delete old TXT", `add @ 60 TXT "a b"`)
		if err != nil {
			t.Fatal(err)
		}

		server.Stop()
		if conn, err := net.Dial("tcp", server.Addr.String()); err == nil {
			t.Errorf("the stopped server still listens (closing: %v)", conn.Close())
		}
		server.Access = dnstest.Access{Key: dnstest.NewKey(), RefuseTransfers: true, RefuseUpdates: true}
		if err := server.Restart(t.Context()); err != nil {
			t.Fatal(err)
		}

		got, err := server.Dump(t.Context(), "example.com")
		if err != nil {
			t.Fatal(err)
		}
		want := []string{`example.com 60 TXT "a b"`, "www.example.com 300 A 192.0.2.2"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("zone (-want +got):\n%s", diff)
		}
	})
}
