// Package directory lists a zone that Active Directory stores, over LDAP.
package directory

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-ldap/ldap/v3"
	"github.com/go-ldap/ldap/v3/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136/kerberos"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	dialTimeout, replyTimeout = 5 * time.Second, time.Minute
	// pageSize is the most that a domain controller gives by default.
	pageSize = 1000
)

// Directory is one domain controller.
type Directory struct {
	// URL is as ParseURL returns it.
	URL     *url.URL
	TLS     *tls.Config
	Account kerberos.Account
}

// ParseURL reads an ldaps URL, or an ldap URL of a server that takes StartTLS.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "ldaps" && u.Scheme != "ldap" || u.Hostname() == "" || u.User != nil || len(u.Path) > 1 || u.RawQuery != "" {
		return nil, errors.New("write it as ldaps://host or ldaps://host:port")
	}
	u.Path = ""
	return u, nil
}

// List returns all the records of a zone but its SOA, or an error.
func (d Directory) List(ctx context.Context, domain record.Name) ([]dns.RR, error) {
	conn, err := d.connect(ctx)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: %s: %s", backend.ErrUnreachable, d.URL, connectProblem(err)))
	}
	closeConn := func() { _ = conn.Close() } // Nothing was written.
	defer closeConn()
	defer context.AfterFunc(ctx, closeConn)()
	if err := d.bind(ctx, conn); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	records, err := list(conn, domain)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("list the zone at %s: %w", d.URL, err))
	}
	return records, nil
}

func (d Directory) serverName() string { return cmp.Or(d.TLS.ServerName, d.URL.Hostname()) }

// connect returns a connection with TLS. There is no other kind, since the password may go over it.
func (d Directory) connect(ctx context.Context) (*ldap.Conn, error) {
	config, secure := d.TLS.Clone(), d.URL.Scheme == "ldaps"
	config.ServerName = d.serverName()
	dialer := &net.Dialer{Timeout: dialTimeout}
	dial, port := dialer.DialContext, ldap.DefaultLdapPort
	if secure {
		dial, port = (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext, ldap.DefaultLdapsPort
	}
	socket, err := dial(ctx, "tcp", net.JoinHostPort(d.URL.Hostname(), cmp.Or(d.URL.Port(), port)))
	if err != nil {
		return nil, err
	}
	conn := ldap.NewConn(socket, secure)
	conn.SetTimeout(replyTimeout)
	conn.Start()
	if !secure {
		defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
		if err := conn.StartTLS(config); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

// connectProblem leaves out the local port, which differs from one try to the next.
func connectProblem(err error) string {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err.Error() + "; check ldapURL, and that the domain controller has a certificate"
	}
	return err.Error() + "; check ldapURL, and ca.crt and serverName in activeDirectory.tls"
}

func (d Directory) bind(ctx context.Context, conn *ldap.Conn) error {
	if d.Account.Keytab == nil {
		return d.Account.Try(ctx, func() error { return d.bindError(conn.Bind(d.Account.Principal(), d.Account.Password)) })
	}
	service := "ldap/" + d.serverName()
	client, err := d.Account.SignIn(ctx, service)
	if err != nil {
		return err
	}
	defer client.Destroy()
	request := &ldap.GSSAPIBindRequest{ServicePrincipalName: service}
	return d.bindError(conn.GSSAPIBindRequestWithAPOptions(&gssapi.Client{Client: client}, request, []int{flags.APOptionMutualRequired}))
}

func (d Directory) bindError(err error) error {
	switch {
	case err == nil:
		return nil
	case ldap.IsErrorWithCode(err, ldap.ErrorNetwork):
		return fmt.Errorf("%w: %s closed the connection", backend.ErrUnreachable, d.URL)
	case ldap.IsErrorAnyOf(err, ldap.LDAPResultBusy, ldap.LDAPResultUnavailable):
		return fmt.Errorf("%w: %s cannot take a sign-in now: %w", backend.ErrUnreachable, d.URL, err)
	case d.Account.Keytab != nil:
		return fmt.Errorf("%w: %s takes no Kerberos over TLS from %s (%w); use passwordRef", backend.ErrCredentials, d.URL, d.Account.Principal(), err)
	}
	return fmt.Errorf("%w: %s refuses the password of %s (%w); put the right one in the Secret", backend.ErrCredentials, d.URL, d.Account.Principal(), err)
}

func list(conn *ldap.Conn, domain record.Name) (records []dns.RR, _ error) {
	zone, err := findZone(conn, domain)
	if err != nil {
		return nil, err
	}
	nodes, err := conn.SearchWithPaging(search(zone, ldap.ScopeSingleLevel, "(objectClass=dnsNode)", "name", "dnsRecord"), pageSize)
	if err != nil {
		return nil, err
	}
	for _, node := range nodes.Entries {
		name := strings.TrimPrefix(node.GetEqualFoldAttributeValue("name")+"."+domain.FQDN(), "@.")
		// A node that we may not read would pass for a free name. So would one whose values come in ranges.
		values := node.GetEqualFoldRawAttributeValues("dnsRecord")
		if len(values) == 0 {
			return nil, fmt.Errorf("%w: the records of %q cannot be read; let the account read the whole zone", backend.ErrReadRefused, node.DN)
		}
		for _, value := range values {
			rr, err := parseRecord(name, value)
			if err != nil {
				return nil, fmt.Errorf("a record of %q: %w", node.DN, err)
			} else if rr != nil {
				records = append(records, rr)
			}
		}
	}
	return records, nil
}

// findZone returns the distinguished name of a zone, in whichever partition it is replicated.
func findZone(conn *ldap.Conn, domain record.Name) (string, error) {
	root, err := conn.Search(search("", ldap.ScopeBaseObject, "(objectClass=*)", "namingContexts"))
	if err != nil {
		return "", err
	}
	for _, entry := range root.Entries {
		for _, partition := range entry.GetEqualFoldAttributeValues("namingContexts") {
			for _, container := range []string{"CN=MicrosoftDNS", "CN=MicrosoftDNS,CN=System"} {
				name := fmt.Sprintf("DC=%s,%s,%s", ldap.EscapeDN(string(domain)), container, partition)
				found, err := conn.Search(search(name, ldap.ScopeBaseObject, "(objectClass=dnsZone)", "name"))
				if err == nil && len(found.Entries) > 0 {
					return name, nil
				} else if err != nil && !ldap.IsErrorAnyOf(err, ldap.LDAPResultNoSuchObject, ldap.LDAPResultReferral) {
					return "", err
				}
			}
		}
	}
	return "", fmt.Errorf("%w: the directory shows no zone %s; check that it is stored in Active Directory, and that the account may read it", backend.ErrNoZone, domain)
}

func search(base string, scope int, filter string, attributes ...string) *ldap.SearchRequest {
	return &ldap.SearchRequest{BaseDN: base, Scope: scope, Filter: filter, Attributes: attributes}
}
