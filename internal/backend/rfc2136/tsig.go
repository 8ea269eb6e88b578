package rfc2136

import (
	"crypto/hmac"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// The limits that RFC 8945 recommends and sets.
const (
	fudgeSeconds = 300
	maxUnsigned  = 99
)

// signer signs requests with a TSIG key, unless that is zero.
type signer struct{ tsig.Key }

// sign returns the request with its signature, and the verifier of its replies.
// Without a key it returns the request as it is, and a nil verifier.
func (k signer) sign(request []byte, now time.Time) ([]byte, *verifier) {
	if k.Name == "" {
		return request, nil
	}
	signature := &dns.TSIG{TimeSigned: uint64(now.Unix()), Fudge: fudgeSeconds}
	digest := k.NewMAC()
	digest.Write(request)
	digest.Write(k.variables(signature))
	mac := digest.Sum(nil)

	data := appendSized(appendTimers(appendName(nil, k.Algorithm), signature), mac)
	data = append(data, request[0], request[1], 0, 0, 0, 0) // the ID, no error and no other data

	signed := appendName(slices.Clone(request), k.Name)
	signed = binary.BigEndian.AppendUint16(signed, dns.TypeTSIG)
	signed = appendSized(appendClassAndTTL(signed), data)
	addToCount(signed[additionalCountAt:], 1)

	v := &verifier{key: k}
	v.chain(mac)
	return signed, v
}

// overhead is how many bytes a signature adds.
func (k signer) overhead() int {
	var header [additionalCountAt + 2]byte
	signed, _ := k.sign(header[:], time.Time{})
	return len(signed) - len(header)
}

// refusal returns what a reply says is wrong with our signature, if anything.
func (k signer) refusal(r reply) error {
	switch {
	case k.Name != "" && r.tsig == nil && r.Rcode == dns.RcodeNotAuth:
		return errKeyRefused // PowerDNS says no more than that.
	case r.tsig == nil, r.tsig.Error == dns.RcodeSuccess:
		return nil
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
	// digest has taken the last signature and the messages since.
	digest   hash.Hash
	verified bool // the first reply is past
	unsigned int  // messages since the last signature
}

// verify checks the next reply. An unsigned one is only vouched for by a later
// signature, so the caller ends with settled.
func (v *verifier) verify(r reply, now time.Time) error {
	if v == nil {
		return nil
	}
	v.digest.Write(r.covered)
	if r.tsig == nil {
		if v.unsigned++; !v.verified || v.unsigned > maxUnsigned {
			return errUnsigned
		}
		return nil
	}
	if v.verified {
		v.digest.Write(appendTimers(nil, r.tsig))
	} else {
		v.digest.Write(v.key.variables(r.tsig))
	}
	mac := v.digest.Sum(nil)
	if got, err := hex.DecodeString(r.tsig.MAC); err != nil || !hmac.Equal(got, mac) {
		return errWrongSignature
	}
	if now.Sub(time.Unix(int64(r.tsig.TimeSigned), 0)).Abs() > time.Duration(r.tsig.Fudge)*time.Second {
		return errBadTime
	}
	v.verified, v.unsigned = true, 0
	v.chain(mac)
	return nil
}

// settled returns an error unless a signature covers every reply so far.
func (v *verifier) settled() error {
	if v != nil && v.unsigned > 0 {
		return errUnsigned
	}
	return nil
}

// chain starts the next digest, which covers the signature before it.
func (v *verifier) chain(mac []byte) {
	v.digest = v.key.NewMAC()
	v.digest.Write(appendSized(nil, mac))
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
