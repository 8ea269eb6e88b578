package powerdns

import (
	"net/http"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

func TestChangedGoesByTheSerialWhereEditsMoveIt(t *testing.T) {
	t.Parallel()
	config := start(t, dnstest.Options{})
	b := New(config)
	read := func() {
		_, err := b.Read(t.Context(), "")
		check(t, err)
	}
	want := func(when string, want bool) {
		t.Helper()
		changed, err := b.Traits().Changed(t.Context())
		check(t, err)
		if changed != want {
			t.Errorf("%s, Changed says %t", when, changed)
		}
	}
	read()
	want("without SOA-EDIT-API", true)

	_, err := b.api.Call(t.Context(), http.MethodPut, b.path, map[string]string{"soa_edit_api": "DEFAULT"})
	check(t, err)
	read()
	want("after a read", false)
	patch(t, config, replacement(set("theirs", record.A, "192.0.2.1")))
	want("after an edit", true)
	read()
	want("after the next read", false)
	b.readAt = b.readAt.Add(-serialTrustedFor)
	want("a minute later", true)
}
