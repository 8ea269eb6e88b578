package nsx

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"strings"
)

// Thumbprint is the SHA-256 or SHA-1 digest of a manager's certificate.
type Thumbprint []byte

// ParseThumbprints reads hexadecimal digits, with or without colons.
func ParseThumbprints(texts []string) ([]Thumbprint, error) { return parseAll(texts, parseThumbprint) }

func parseThumbprint(text string) (Thumbprint, error) {
	sum, err := hex.DecodeString(strings.ReplaceAll(strings.TrimSpace(text), ":", ""))
	if err != nil || len(sum) != sha256.Size && len(sum) != sha1.Size {
		return nil, fmt.Errorf("%q is not a thumbprint; give the 64 hexadecimal digits of the certificate's SHA-256", text)
	}
	return sum, nil
}

// pinned returns a configuration that trusts only these certificates, whoever
// signed them and whatever names they bear.
func pinned(config *tls.Config, thumbprints []Thumbprint) *tls.Config {
	config = config.Clone()
	config.InsecureSkipVerify = true // VerifyConnection takes the place of the usual check.
	config.VerifyConnection = func(state tls.ConnectionState) error {
		leaf := state.PeerCertificates[0].Raw
		long, short := sha256.Sum256(leaf), sha1.Sum(leaf)
		for _, t := range thumbprints {
			if bytes.Equal(t, long[:]) || bytes.Equal(t, short[:]) {
				return nil
			}
		}
		return fmt.Errorf("the certificate's thumbprint is %x, which is not listed", long)
	}
	return config
}
