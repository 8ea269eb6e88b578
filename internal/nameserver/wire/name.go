// Package wire reads queries and writes replies in the DNS wire format, with no
// allocation. It parses only the common query. Any other is left to the DNS library,
// and [QueryOf] makes the same [Query] of it.
package wire

import (
	"bytes"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// MaxName is the length of the longest Name.
const MaxName = 255

// Name is a well-formed domain name, not compressed: each label after its length,
// and then a zero.
type Name []byte

// NameOf returns nil for a name that DNS cannot carry.
func NameOf(name record.Name) Name { return packName(name.FQDN()) }

func packName(fqdn string) Name {
	packed := make([]byte, len(fqdn)+1)
	n, err := dns.PackDomainName(fqdn, packed, 0, nil, false)
	if err != nil || n == 0 || n > MaxName {
		return nil
	}
	return packed[:n]
}

// nameAt returns the name that data starts with, or nil if that is not a whole name
// without compression.
func nameAt(data []byte) Name {
	for i := 0; i < min(len(data), MaxName) && data[i] <= record.MaxLabelLength; i += 1 + int(data[i]) {
		if data[i] == 0 {
			return data[:i+1]
		}
	}
	return nil
}

// IsRoot is also true of nil.
func (n Name) IsRoot() bool { return len(n) <= 1 }

// Parent returns the name without its first label. The root has none.
func (n Name) Parent() Name { return n[1+n[0]:] }

// Suffix returns as much of the end of n as the ancestor is long: the ancestor, in
// the letter case of n.
func (n Name) Suffix(ancestor Name) Name { return n[len(n)-len(ancestor):] }

// Within reports whether n's last labels are those of the ending. Its last bytes can be
// the same without that, since a character of a label may pass for a length.
func (n Name) Within(ending Name) bool {
	for len(n) > len(ending) {
		n = n.Parent()
	}
	return bytes.Equal(n, ending)
}

// Lower writes the name to a buffer in lower case. Length bytes are at most 63, so none is taken for a letter.
func (n Name) Lower(buffer *[MaxName]byte) Name {
	lower := buffer[:len(n)]
	for i, c := range n {
		if c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	return lower
}

// Wildcard writes *.n to a buffer. There must be room for a name below n.
func (n Name) Wildcard(buffer *[MaxName]byte) Name {
	return append(append(buffer[:0], 1, '*'), n...)
}
