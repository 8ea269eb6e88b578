package rfc2136_test

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

func TestOnlySomeoneElsesUpdateCountsAsAChange(t *testing.T) {
	dnstest.Each(t, func(t *testing.T, program dnstest.Program) {
		server := program.Run(t, zoneOf(""))
		us, them := connect(t, server.Key, server.Addr), connect(t, server.Key, server.Addr)
		want := func(after string, want bool) {
			t.Helper()
			changed, err := us.Traits().Changed(t.Context())
			check(t, err)
			if changed != want {
				t.Errorf("after %s, Changed says %t", after, changed)
			}
		}
		want("a read", false)
		check(t, them.publish("theirs A 192.0.2.1"))
		want("their update", true)
		check(t, us.read())
		want("the next read", false)
		check(t, us.publish("ours A 192.0.2.2"))
		want("our update", false)
		check(t, them.publish("more A 192.0.2.3"))
		want("ours and theirs", true)
	})
}
