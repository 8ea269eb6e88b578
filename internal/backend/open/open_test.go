package open_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
)

// secured returns the inputs of a zone that takes a TSIG key, a CA and a marker key
// from one Secret.
func secured(server string, secret map[string][]byte) open.Inputs {
	ref := v1alpha1.SecretRef{Name: "keys"}
	return open.Inputs{
		Domain:  "example.com",
		OwnerID: "us",
		Backend: v1alpha1.Backend{RFC2136: &v1alpha1.RFC2136Backend{
			Servers: []string{server},
			TSIG:    &v1alpha1.TSIG{KeyName: "zonesmith", SecretRef: v1alpha1.SecretKeyRef{SecretRef: ref}},
			TLS:     &v1alpha1.TLS{SecretRef: &ref},
		}},
		Markers: v1alpha1.Markers{EncryptionKeyRef: &v1alpha1.SecretKeyRef{SecretRef: ref, Key: "aes"}},
		Secrets: open.Secrets{Namespace: "system", Data: map[string]map[string][]byte{"keys": secret}},
	}
}

var markerKey = []byte(strings.Repeat("k", 32))

func TestSecretsReachTheServerAndTheMarkers(t *testing.T) {
	server := dnstest.BIND(t).Run(t, dnstest.Options{TLS: true})
	in := secured(server.TLSAddr.String(), map[string][]byte{"secret": []byte(server.Key.Secret), "ca.crt": server.Certificate, "aes": markerKey})
	b, err := open.Backend(in, open.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	set := record.Set{Name: "web.example.com", Type: record.A, Targets: []record.Target{{Value: "192.0.2.1"}}, Owner: record.Owner{ID: "us"}}
	_, err = b.Read(t.Context(), "")
	if err := errors.Join(err, b.Apply(t.Context(), []record.Change{{Name: set.Name, New: []record.Set{set}}}), b.Close()); err != nil {
		t.Fatal(err)
	}
	lines, err := server.Dump(t.Context(), "example.com")
	if err != nil || len(lines) != 2 || strings.Contains(strings.Join(lines, ""), "heritage") {
		t.Errorf("want a record and an encrypted marker, got %q, %v", lines, err)
	}
}

func TestAFaultySecretIsNamedAndNotQuoted(t *testing.T) {
	for _, test := range []struct {
		key, value string
		want       error
	}{
		{"secret", "", open.ErrSecretMissing},
		{"aes", "", open.ErrSecretMissing},
		{"secret", "hunter2!", backend.ErrCredentials},
		{"aes", "hunter2!", backend.ErrCredentials},
		{"ca.crt", "hunter2!", backend.ErrCredentials},
		{"tls.key", "hunter2!", backend.ErrCredentials},
	} {
		secret := map[string][]byte{"secret": []byte("c2VjcmV0"), "aes": markerKey}
		if secret[test.key] = []byte(test.value); test.value == "" {
			delete(secret, test.key)
		}
		_, err := open.Backend(secured("127.0.0.1", secret), open.Cluster{})
		if !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.key) || !strings.Contains(err.Error(), "system/keys") ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s = %q gives the error %v", test.key, test.value, err)
		}
	}
}

// No script reaches Azure, which has no endpoint to point at a stand-in.
func TestAnAzureZoneOpensWithItsSecret(t *testing.T) {
	ref := &v1alpha1.SecretKeyRef{SecretRef: v1alpha1.SecretRef{Name: "azure"}}
	inputs := func(private bool, secret string) open.Inputs {
		return open.Inputs{
			Domain: "example.com", OwnerID: "us",
			Backend: v1alpha1.Backend{Azure: &v1alpha1.AzureBackend{SubscriptionID: "s", ResourceGroup: "dns", Private: private, CredentialsSecretRef: ref}},
			Secrets: open.Secrets{Data: map[string]map[string][]byte{"azure": {"secret": []byte(secret)}}},
		}
	}
	for _, private := range []bool{false, true} {
		b, err := open.Backend(inputs(private, `{"tenantId": "t", "aadClientId": "c", "aadClientSecret": "s"}`), open.Cluster{})
		if err != nil {
			t.Fatal(err)
		}
		if traits := b.Traits(); !traits.Owners || slices.Contains(traits.Types, record.NS) == private {
			t.Errorf("private = %v gives %+v", private, traits)
		}
	}
	if _, err := open.Backend(inputs(false, "hunter2"), open.Cluster{}); !errors.Is(err, backend.ErrCredentials) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a bad Secret gives the error %v", err)
	}
}
