// Package tsig has the keys that sign DNS messages (RFC 8945).
package tsig

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/miekg/dns"
)

// fudgeSeconds is how far apart two clocks may be, as RFC 8945 recommends.
const fudgeSeconds = 300

var algorithms = map[string]func() hash.Hash{
	"hmac-sha1":   sha1.New,
	"hmac-sha224": sha256.New224,
	"hmac-sha256": sha256.New,
	"hmac-sha384": sha512.New384,
	"hmac-sha512": sha512.New,
}

// The parts of a key file in BIND's syntax.
var (
	keyClause       = regexp.MustCompile(`\bkey\s+"?([^\s"{]+)"?\s*\{([^}]*)\}`)
	algorithmClause = regexp.MustCompile(`\balgorithm\s+"?([^\s";]+)`)
	secretClause    = regexp.MustCompile(`\bsecret\s+([^;]*);`)
)

// Key is a TSIG key, and a [dns.TsigProvider]. Keys can be compared, and printing
// one does not show its secret. The zero Key stands for none.
type Key struct {
	// Name and Algorithm are in lower case, with the final dot.
	Name, Algorithm string
	secret          unique.Handle[string]
}

// ParseKey reads a secret in base64, with any white space or quotes around it,
// or a whole file as tsig-keygen prints it. The algorithm is the file's, else
// the one given, else hmac-sha256. Errors never contain the secret.
func ParseKey(name, algorithm string, secret []byte) (Key, error) {
	name = dns.CanonicalName(strings.TrimSpace(name))
	if _, ok := dns.IsDomainName(name); !ok || name == "." {
		return Key{}, errors.New("the key's name is not a domain name; give the name that the server knows it by")
	}
	text := strings.TrimPrefix(string(secret), "\ufeff")
	if keyClause.MatchString(text) {
		body, ok := findKey(text, name)
		if !ok {
			return Key{}, fmt.Errorf("the key file has no key named %q; set keyName to the name in the file", strings.TrimSuffix(name, "."))
		}
		algorithm, text = cmp.Or(submatch(algorithmClause, body), algorithm), submatch(secretClause, body)
	}

	algorithm = strings.TrimSuffix(strings.ToLower(cmp.Or(algorithm, "hmac-sha256")), ".")
	if algorithms[algorithm] == nil {
		return Key{}, fmt.Errorf("the key's algorithm is not supported; use one of %s", strings.Join(slices.Sorted(maps.Keys(algorithms)), ", "))
	}
	raw, err := base64.RawStdEncoding.DecodeString(strings.Trim(strings.Join(strings.Fields(text), ""), `"'=;`))
	switch {
	case err != nil:
		return Key{}, errors.New("the key's secret is not base64; store it as tsig-keygen prints it")
	case len(raw) == 0:
		return Key{}, errors.New("the key's secret is empty; store it as tsig-keygen prints it")
	}
	return Key{Name: name, Algorithm: algorithm + ".", secret: unique.Make(string(raw))}, nil
}

// NewMAC starts a signature.
func (k Key) NewMAC() hash.Hash {
	return hmac.New(algorithms[strings.TrimSuffix(k.Algorithm, ".")], []byte(k.secret.Value()))
}

// Stamp gives a message the TSIG record that the DNS library fills in when it signs.
func (k Key) Stamp(message *dns.Msg) *dns.TSIG {
	return message.SetTsig(k.Name, k.Algorithm, fudgeSeconds, time.Now().Unix()).IsTsig()
}

// Generate returns the signature of data.
func (k Key) Generate(data []byte, _ *dns.TSIG) ([]byte, error) {
	mac := k.NewMAC()
	mac.Write(data)
	return mac.Sum(nil), nil
}

// Verify returns an error unless the record has the whole signature of data.
func (k Key) Verify(data []byte, signature *dns.TSIG) error {
	want, _ := k.Generate(data, signature) // It never fails.
	if got, err := hex.DecodeString(signature.MAC); err != nil || !hmac.Equal(got, want) {
		return dns.ErrSig
	}
	return nil
}

// findKey returns what stands between the braces of the named key.
func findKey(file, name string) (body string, ok bool) {
	for _, match := range keyClause.FindAllStringSubmatch(file, -1) {
		if dns.CanonicalName(match[1]) == name {
			return match[2], true
		}
	}
	return "", false
}

func submatch(clause *regexp.Regexp, text string) string {
	if match := clause.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
