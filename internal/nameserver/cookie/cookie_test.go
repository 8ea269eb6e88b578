package cookie_test

import (
	"encoding/hex"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/nameserver/cookie"
)

const secret = "e5e973e5a6b2a43f48e7dc849e37bfcf"

func parse(t *testing.T, text string) cookie.Secrets {
	t.Helper()
	secrets, err := cookie.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return secrets
}

// The values are those of RFC 9018, appendices A.1 and A.4.
func TestSameCookiesAsOtherServers(t *testing.T) {
	for _, tc := range []struct {
		secret, client string
		time           int64
		want           string
	}{
		{secret, "198.51.100.100", 1559731985, "2464c4abcf10c957010000005cf79f111f8130c3eee29480"},
		{"445536bcd2513298075a5d379663c962", "2001:db8:220:1:59de:d0f4:8769:82b8", 1559741961, "22681ab97d52c298010000005cf7c609a6bb79d16625507a"},
	} {
		received, _ := hex.DecodeString(tc.want[:2*cookie.ClientSize])
		got := parse(t, tc.secret).Issue(received, netip.MustParseAddr(tc.client), time.Unix(tc.time, 0))
		if hex.EncodeToString(got[:]) != tc.want {
			t.Errorf("for %s got %x, want %s", tc.client, got, tc.want)
		}
	}
}

func TestValid(t *testing.T) {
	ours, client, now := parse(t, secret), netip.MustParseAddr("192.0.2.1"), time.Unix(1<<32-10, 0)
	issued := ours.Issue([]byte("12345678"), client, now)
	for _, tc := range []struct {
		name    string
		secrets cookie.Secrets
		client  netip.Addr
		age     time.Duration
		want    bool
	}{
		{"an hour old, past the end of 32-bit time", ours, client, time.Hour, true},
		{"older", ours, client, time.Hour + time.Second, false},
		{"from a clock that is a little ahead", ours, client, -5 * time.Minute, true},
		{"from one that is far ahead", ours, client, -6 * time.Minute, false},
		{"another client's", ours, client.Next(), 0, false},
		{"another server's", cookie.Random(), client, 0, false},
		{"by the previous secret", parse(t, strings.Repeat("0", 32)+"\n"+secret+"\n"), client, 0, true},
	} {
		if got := tc.secrets.Valid(issued[:], tc.client, now.Add(tc.age)); got != tc.want {
			t.Errorf("%s: Valid = %t", tc.name, got)
		}
	}
	for i := range issued {
		forged := issued
		if forged[i]++; ours.Valid(forged[:], client, now) || ours.Valid(issued[:i], client, now) {
			t.Errorf("a cookie that is changed or cut at byte %d is valid", i)
		}
	}
}

func TestBadSecretsAreNotRepeated(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                         "no secret",
		secret + " " + secret[:30]:    "secret 2 is not 32 hex digits",
		secret[:31] + "z":             "secret 1 is not 32 hex digits",
		strings.Repeat(secret+" ", 5): "the limit is 4",
	} {
		if _, err := cookie.Parse(text); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), secret[:8]) {
			t.Errorf("Parse(%q) = %v, want %q", text, err, want)
		}
	}
}

func TestAFileSavedOnWindowsReadsLikeAnyOther(t *testing.T) {
	const line = "000102030405060708090a0b0c0d0e0f\r\n"
	if secrets, err := cookie.Parse("\ufeff" + line + "\r\n" + line); err != nil || len(secrets) != 2 {
		t.Errorf("got %v and %v, want 2 secrets", secrets, err)
	}
}
