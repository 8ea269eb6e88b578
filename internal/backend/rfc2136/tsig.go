package rfc2136

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/miekg/dns"
)

// The limits that RFC 8945 recommends and sets.
const (
	fudgeSeconds = 300
	maxUnsigned  = 99
)

// signer signs requests with a key, unless it is zero.
type signer struct {
	Name, Algorithm string
	dns.TsigProvider
}

// sign returns the request with its signature, and the verifier of its replies.
// Without a key it returns the request as it is, and a nil verifier.
func (k signer) sign(request []byte, now time.Time) ([]byte, *verifier, error) {
	if k.Name == "" {
		return request, nil, nil
	}
	signature := &dns.TSIG{TimeSigned: uint64(now.Unix()), Fudge: fudgeSeconds}
	mac, err := k.Generate(slices.Concat(request, k.variables(signature)), signature)
	if err != nil {
		return nil, nil, fmt.Errorf("sign a request: %w", err)
	}

	data := appendSized(appendTimers(appendName(nil, k.Algorithm), signature), mac)
	data = append(data, request[0], request[1], 0, 0, 0, 0) // the ID, no error and no other data
	signed := appendName(slices.Clone(request), k.Name)
	signed = binary.BigEndian.AppendUint16(signed, dns.TypeTSIG)
	signed = appendSized(appendClassAndTTL(signed), data)
	addToCount(signed[additionalCountAt:], 1)
	return signed, &verifier{key: k, covered: appendSized(nil, mac)}, nil
}

// overhead is how many bytes a signature adds.
func (k signer) overhead() int {
	var header [additionalCountAt + 2]byte
	signed, _, _ := k.sign(header[:], time.Time{}) // A shared secret always signs.
	return len(signed) - len(header)
}

// refusal returns what a reply says is wrong with our signature, if anything.
func (k signer) refusal(r reply) error {
	switch {
	case k.Name != "" && k.Algorithm != gssAlgorithm && r.tsig == nil && r.Rcode == dns.RcodeNotAuth:
		return errKeyRefused // PowerDNS says no more than that.
	case r.tsig == nil, r.tsig.Error == dns.RcodeSuccess:
		return nil
	case k.Algorithm == gssAlgorithm && r.tsig.Error != dns.RcodeBadTime:
		return errTicketRefused
	case r.tsig.Error == dns.RcodeBadKey:
		return errBadKey
	case r.tsig.Error == dns.RcodeBadTime:
		return errBadTime
	default:
		return errBadSecret
	}
}

// verifier checks the replies to one request. The DNS library's own cannot: it
// rejects the unsigned messages that RFC 8945, section 5.3.1, allows within a
// transfer, and any message with a record that it cannot parse.
type verifier struct {
	key signer
	// covered is the last signature and the messages since.
	covered  []byte
	verified bool // the first reply is past
	unsigned int  // messages since the last signature
}

// verify checks the next reply. An unsigned one is only vouched for by a later
// signature, so the caller ends with settled.
func (v *verifier) verify(r reply, now time.Time) error {
	if v == nil {
		return nil
	}
	v.covered = append(v.covered, r.covered...)
	if r.tsig == nil {
		if v.unsigned++; !v.verified || v.unsigned > maxUnsigned {
			return errUnsigned
		}
		return nil
	}
	if v.verified {
		v.covered = appendTimers(v.covered, r.tsig)
	} else {
		v.covered = append(v.covered, v.key.variables(r.tsig)...)
	}
	mac, err := hex.DecodeString(r.tsig.MAC)
	if err != nil || v.key.Verify(v.covered, r.tsig) != nil {
		return errWrongSignature
	}
	if now.Sub(time.Unix(int64(r.tsig.TimeSigned), 0)).Abs() > time.Duration(r.tsig.Fudge)*time.Second {
		return errBadTime
	}
	v.verified, v.unsigned, v.covered = true, 0, appendSized(v.covered[:0], mac)
	return nil
}

// settled returns an error unless a signature covers every reply so far.
func (v *verifier) settled() error {
	if v != nil && v.unsigned > 0 {
		return errUnsigned
	}
	return nil
}

// variables returns what a digest covers besides the message (RFC 8945,
// section 4.3.3).
func (k signer) variables(signature *dns.TSIG) []byte {
	b := appendClassAndTTL(appendName(nil, k.Name))
	b = appendTimers(appendName(b, k.Algorithm), signature)
	other, _ := hex.DecodeString(signature.OtherData) // The library encoded it.
	return appendSized(binary.BigEndian.AppendUint16(b, signature.Error), other)
}

func appendName(b []byte, name string) []byte {
	wire := make([]byte, len(name)+1)
	n, _ := dns.PackDomainName(name, wire, 0, nil, false) // ParseKey checked it.
	return append(b, wire[:n]...)
}

func appendClassAndTTL(b []byte) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(b, dns.ClassANY), 0)
}

// appendTimers appends 48 bits of time and 16 of fudge.
func appendTimers(b []byte, signature *dns.TSIG) []byte {
	return binary.BigEndian.AppendUint64(b, signature.TimeSigned<<16|uint64(signature.Fudge))
}

// appendSized appends data after its length.
func appendSized(b, data []byte) []byte {
	return append(binary.BigEndian.AppendUint16(b, uint16(len(data))), data...)
}

func addToCount(count []byte, n int) {
	binary.BigEndian.PutUint16(count, uint16(int(binary.BigEndian.Uint16(count))+n))
}
