package kerberos

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// Context is a security context with one server, and a [dns.TsigProvider]. It is not safe for
// concurrent use.
type Context struct {
	key types.EncryptionKey
	// flags says whether key is one that the server chose.
	flags    byte
	sequence uint64
}

// Establish signs in and makes a context. Exchange gives the server our token and returns its own.
func (a Account) Establish(ctx context.Context, service string, exchange func(token []byte) ([]byte, error)) (*Context, error) {
	c, err := a.SignIn(ctx, service)
	if err != nil {
		return nil, err
	}
	defer c.Destroy()
	ticket, key, _ := c.GetCachedTicket(service)
	request, err := spnego.NewKRB5TokenAPREQ(c, ticket, key,
		[]int{gssapi.ContextFlagMutual, gssapi.ContextFlagReplay, gssapi.ContextFlagInteg}, []int{flags.APOptionMutualRequired})
	if err != nil {
		return nil, err
	}
	token, err := request.Marshal()
	// The library shows the authenticator that it made only in this way.
	if err := errors.Join(err, request.APReq.DecryptAuthenticator(key)); err != nil {
		return nil, err
	}
	if token, err = exchange(token); err != nil {
		return nil, err
	}
	sent := request.APReq.Authenticator
	reply, err := readReply(token, key)
	if err != nil || !reply.CTime.Equal(sent.CTime) || reply.Cusec != sent.Cusec {
		return nil, fmt.Errorf("%w: the server did not prove that it is %s; check that it has that principal's key, and its clock", backend.ErrCredentials, service)
	}
	established := &Context{key: key, sequence: uint64(sent.SeqNumber)}
	if reply.Subkey.KeyType != 0 {
		established.key, established.flags = reply.Subkey, gssapi.MICTokenFlagAcceptorSubkey
	}
	return established, nil
}

func readReply(token []byte, key types.EncryptionKey) (reply messages.EncAPRepPart, _ error) {
	var parsed spnego.KRB5Token
	if err := parsed.Unmarshal(token); err != nil || !parsed.IsAPRep() {
		return reply, errors.Join(err, errors.New("it is no AP-REP"))
	}
	plain, err := crypto.DecryptEncPart(parsed.APRep.EncPart, key, keyusage.AP_REP_ENCPART)
	if err == nil {
		err = reply.Unmarshal(plain)
	}
	return reply, err
}

// Generate returns the signature of data.
func (c *Context) Generate(data []byte, _ *dns.TSIG) ([]byte, error) {
	token := gssapi.MICToken{Flags: c.flags, SndSeqNum: c.sequence, Payload: data}
	if err := token.SetChecksum(c.key, keyusage.GSSAPI_INITIATOR_SIGN); err != nil {
		return nil, err
	}
	c.sequence++
	return token.Marshal()
}

// Verify returns an error unless the record has the server's signature of data. A reply cannot be
// replayed, since its data includes the signature of its request.
func (c *Context) Verify(data []byte, signature *dns.TSIG) error {
	token := gssapi.MICToken{Payload: data}
	mac, err := hex.DecodeString(signature.MAC)
	if err == nil {
		err = token.Unmarshal(mac, true)
	}
	if err == nil {
		_, err = token.Verify(c.key, keyusage.GSSAPI_ACCEPTOR_SIGN)
	}
	return err
}
