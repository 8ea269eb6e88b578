// Package cookie makes and checks DNS server cookies (RFC 7873), by the recipe of
// RFC 9018. Servers that share a secret accept each other's.
package cookie

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/dchest/siphash"
)

const (
	// ClientSize is the length of the client's part of a cookie.
	ClientSize = 8
	// Size is the length of the client's part, our version, the time and the hash.
	Size = signedSize + 8

	signedSize = ClientSize + 4 + 4
	version    = 1 << 24
	// A cookie is good for an hour, and from a clock that is five minutes ahead.
	lifetime, skew = 3600, 300
	// maxSecrets bounds the work of checking a cookie.
	maxSecrets = 4
)

// Secrets are the keys that cookies are checked with. The first also makes them.
type Secrets []secret

type secret [16]byte

// Random returns a secret that nobody else has.
func Random() Secrets {
	var s secret
	_, _ = rand.Read(s[:]) // It never fails.
	return Secrets{s}
}

// Parse reads secrets of 32 hex digits each, with white space between them.
func Parse(text string) (Secrets, error) {
	var secrets Secrets
	for field := range strings.FieldsSeq(strings.TrimPrefix(text, "\ufeff")) {
		key, err := hex.DecodeString(field)
		if err != nil || len(key) != len(secret{}) {
			return nil, fmt.Errorf("secret %d is not 32 hex digits; make one with `openssl rand -hex 16`", len(secrets)+1)
		}
		secrets = append(secrets, secret(key))
	}
	switch {
	case len(secrets) == 0:
		return nil, errors.New("it holds no secret; make one with `openssl rand -hex 16`")
	case len(secrets) > maxSecrets:
		return nil, fmt.Errorf("it holds %d secrets, and the limit is %d; remove the oldest", len(secrets), maxSecrets)
	}
	return secrets, nil
}

// String keeps the secrets out of logs.
func (s Secrets) String() string { return fmt.Sprintf("(%d secrets)", len(s)) }

// Issue returns the cookie for a client that sent one of at least ClientSize bytes.
func (s Secrets) Issue(received []byte, client netip.Addr, now time.Time) (cookie [Size]byte) {
	copy(cookie[:ClientSize], received)
	binary.BigEndian.PutUint32(cookie[ClientSize:], version)
	binary.BigEndian.PutUint32(cookie[ClientSize+4:], uint32(now.Unix()))
	binary.LittleEndian.PutUint64(cookie[signedSize:], s[0].hash(cookie[:signedSize], client))
	return cookie
}

// Valid reports whether a cookie was lately issued to this client, which shows that
// its address is not forged.
func (s Secrets) Valid(cookie []byte, client netip.Addr, now time.Time) bool {
	if len(cookie) != Size || cookie[ClientSize] != version>>24 {
		return false
	}
	// The time wraps round at 32 bits (RFC 1982).
	if age := int32(uint32(now.Unix()) - binary.BigEndian.Uint32(cookie[ClientSize+4:])); age > lifetime || age < -skew {
		return false
	}
	for i := range s {
		if s[i].hash(cookie[:signedSize], client) == binary.LittleEndian.Uint64(cookie[signedSize:]) {
			return true
		}
	}
	return false
}

func (s *secret) hash(signed []byte, client netip.Addr) uint64 {
	var buffer [signedSize + 16]byte
	address := client.As16()
	input := append(append(buffer[:0], signed...), address[16-client.BitLen()/8:]...)
	return siphash.Hash(binary.LittleEndian.Uint64(s[:]), binary.LittleEndian.Uint64(s[8:]), input)
}
