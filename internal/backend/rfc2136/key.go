package rfc2136

import (
	"hash"

	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// Key is a TSIG key. Printing one does not show its secret.
type Key struct {
	name, algorithm string // in lower case, with the final dot
	newMAC          func() hash.Hash
}

// ParseKey reads a key as [tsig.ParseKey] does.
func ParseKey(name, algorithm string, secret []byte) (*Key, error) {
	key, err := tsig.ParseKey(name, algorithm, secret)
	if err != nil {
		return nil, err
	}
	return &Key{name: key.Name, algorithm: key.Algorithm, newMAC: key.NewMAC}, nil
}
