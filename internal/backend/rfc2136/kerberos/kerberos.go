// Package kerberos signs in to a realm, and makes the security contexts that GSS-TSIG signs with
// (RFC 4121). Everything comes from the DNSZone: it reads no krb5.conf and no credential cache.
package kerberos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/lockout"
)

// logins pauses for twice the half hour after which Active Directory forgets a failure by default.
var logins = lockout.Guard{Pause: time.Hour}

// Account is who we are. It has a Password or a Keytab.
type Account struct {
	Realm, Username string
	Password        string
	Keytab          []byte
	// KDCs are host:port.
	KDCs []string
}

// ParseKeytab checks a keytab. Its error does not quote it.
func ParseKeytab(data []byte) ([]byte, error) {
	if table := keytab.New(); table.Unmarshal(data) != nil || len(table.Entries) == 0 {
		return nil, errors.New("it is not a keytab; store the file that ktpass or ktutil wrote, with kubectl create secret --from-file")
	}
	return data, nil
}

// Principal returns user@REALM.
func (a Account) Principal() string { return a.Username + "@" + a.Realm }

// Try makes an attempt to sign in, by Kerberos or otherwise, unless the account's credentials have
// been refused too recently, at any of the realm's servers. See [lockout.Guard.Try].
func (a Account) Try(ctx context.Context, attempt func() error) error {
	return logins.Try(ctx, lockout.NewLogin(a.Principal(), a.Password, string(a.Keytab)), attempt)
}

// SignIn returns a client that has a ticket for a service, such as DNS/dc.example.com. The caller
// destroys it, so that it never signs in again by itself.
func (a Account) SignIn(ctx context.Context, service string) (*client.Client, error) {
	type result struct {
		client *client.Client
		err    error
	}
	// The library takes no context. It gives each KDC five seconds.
	done := make(chan result)
	go func() {
		c := a.newClient()
		err := a.Try(ctx, func() error { return a.explain(c.Login(), service) })
		if err == nil {
			_, _, err = c.GetServiceTicket(service)
			err = a.explain(err, service)
		}
		if settings, ok := errors.AsType[settingsError](err); ok {
			err = fmt.Errorf("%w: %w", backend.ErrCredentials, settings)
		}
		select {
		case done <- result{c, err}:
		case <-ctx.Done():
			c.Destroy()
		}
	}()
	select {
	case r := <-done:
		if r.err != nil {
			r.client.Destroy()
			return nil, r.err
		}
		return r.client, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (a Account) newClient() *client.Client {
	c := config.New()
	c.Realms = []config.Realm{{Realm: a.Realm, KDC: slices.Clone(a.KDCs)}}
	c.LibDefaults.DefaultRealm = a.Realm
	// Only TCP: a datagram that is sent again would count as a second failure.
	c.LibDefaults.UDPPreferenceLimit = 1
	// RC4 has other tokens, which the library cannot make.
	aes := []int32{etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96}
	c.LibDefaults.DefaultTktEnctypeIDs, c.LibDefaults.DefaultTGSEnctypeIDs = aes, aes
	if a.Keytab == nil {
		return client.NewWithPassword(a.Username, a.Realm, a.Password, c, client.DisablePAFXFAST(true))
	}
	table := keytab.New()
	_ = table.Unmarshal(a.Keytab) // ParseKeytab has checked it.
	return client.NewWithKeytab(a.Username, a.Realm, table, c, client.DisablePAFXFAST(true))
}

// settingsError is a fault that an admin must mend, and that does not count towards locking the account.
type settingsError string

func (e settingsError) Error() string { return string(e) }

// explain goes by the text of the library's errors, which keep nothing else of their causes.
func (a Account) explain(err error, service string) error {
	if err == nil {
		return nil
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
	}
	settings := func(format string, args ...any) error { return settingsError(fmt.Sprintf(format, args...)) }
	switch {
	case says("KRB_AP_ERR_SKEW", "clock skew", "KRB_AP_ERR_TKT_NYV", "KDC_ERR_NEVER_VALID"):
		return settings("the KDC's clock and ours are over five minutes apart; set them right")
	case says("KDC_ERR_WRONG_REALM", "referrals", "no KDCs defined", "KDC_ERR_C_PRINCIPAL_UNKNOWN"):
		return settings("the KDC does not know %s; check gssTSIG.realm, which is usually the AD domain in capitals, and gssTSIG.username", a.Principal())
	case says("KDC_ERR_S_PRINCIPAL_UNKNOWN"):
		return settings("the KDC does not know %s in the realm %s; list the server by its own host name, or set gssTSIG.servicePrincipal", service, a.Realm)
	case says("KDC_ERR_ETYPE_NOSUPP"):
		return settings("%s or the server has no AES key; allow AES for the account, and set its password again", a.Principal())
	case says("not found in keytab"):
		return settings("the keytab has no current AES key for %s; export it again, or correct gssTSIG.username and gssTSIG.realm", a.Principal())
	case says("KDC_ERR_CLIENT_REVOKED", "KDC_ERR_KEY_EXPIRED"):
		return fmt.Errorf("%w: %s is locked or disabled, or its password has expired; have its admin restore it", backend.ErrCredentials, a.Principal())
	case says("KDC_ERR_PREAUTH_FAILED", "KRB_AP_ERR_BAD_INTEGRITY", "password/keytab incorrect"):
		return fmt.Errorf("%w: the KDC has another password or key for %s; put the right one in the Secret", backend.ErrCredentials, a.Principal())
	case says("Networking_Error"):
		return fmt.Errorf("%w: no KDC answers at %s; check gssTSIG.kdcs, and that TCP is let through", backend.ErrUnreachable, strings.Join(a.KDCs, ", "))
	}
	// A refusal that is not known may count towards a lock too.
	return fmt.Errorf("%w: sign in as %s: %w", backend.ErrCredentials, a.Principal(), err)
}
