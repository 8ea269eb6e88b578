package open

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136/directory"
	"github.com/zonesmith/zonesmith/internal/backend/rfc2136/kerberos"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// bindMaxRecordsPerType is the schema's default, for manifests that no API server has seen.
const bindMaxRecordsPerType = 100

type rfc2136Kind struct{ *v1alpha1.RFC2136Backend }

func (k rfc2136Kind) secretNames() (names []string) {
	if k.TSIG != nil {
		names = append(names, k.TSIG.SecretRef.Name)
	}
	if k.GSSTSIG != nil {
		names = slices.Concat(names, namesOf(k.GSSTSIG.PasswordRef), namesOf(k.GSSTSIG.KeytabRef))
	}
	if k.ActiveDirectory != nil {
		names = append(names, tlsSecretNames(k.ActiveDirectory.TLS)...)
	}
	return append(names, tlsSecretNames(k.TLS)...)
}

// places includes the key, since that is how a server tells its own views apart.
func (k rfc2136Kind) places() []string {
	addresses, _ := rfc2136.Addresses(k.Servers, k.TLS != nil) // open reports the error.
	places := make([]string, len(addresses))
	for i, address := range addresses {
		places[i] = "the server " + address
		if k.TSIG != nil {
			places[i] += fmt.Sprintf(" (key %s)", record.StoredName(k.TSIG.KeyName))
		}
	}
	return places
}

func (k rfc2136Kind) config(in Inputs) rfc2136.Config {
	maxTargets := int(ptr.Deref(k.MaxRecordsPerType, bindMaxRecordsPerType))
	config := rfc2136.Config{Domain: in.Domain, Servers: k.Servers, CallsPerSecond: float64(k.RequestsPerSecond), MaxTargets: maxTargets}
	if k.ActiveDirectory != nil {
		config.ActiveDirectory = &rfc2136.ActiveDirectory{}
	}
	return config
}

func (k rfc2136Kind) traits(in Inputs) backend.Traits { return k.config(in).Traits() }

func (k rfc2136Kind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := k.config(in)
	if k.TSIG != nil {
		if config.Key, err = in.Secrets.TSIGKey(*k.TSIG); err != nil {
			return nil, err
		}
	}
	if k.GSSTSIG != nil {
		if config.GSS, err = k.gss(in.Secrets); err != nil {
			return nil, err
		}
	}
	if k.ActiveDirectory != nil && k.ActiveDirectory.LDAPURL != "" {
		if config.ActiveDirectory.Directory, err = k.directory(in.Secrets, config.GSS); err != nil {
			return nil, err
		}
	}
	if k.TLS != nil {
		if config.TLS, err = in.Secrets.tlsConfig(k.TLS.SecretRef); err != nil {
			return nil, err
		}
		config.TLS.ServerName = k.TLS.ServerName
	}
	b, err := rfc2136.New(config)
	if err != nil {
		return nil, fmt.Errorf("spec.backend.rfc2136: %w", err)
	}
	return b, nil
}

func (k rfc2136Kind) gss(secrets Secrets) (_ *rfc2136.GSS, err error) {
	spec := k.GSSTSIG
	// People write a user as DOMAIN\user or user@domain, and a principal with its realm.
	username, _, _ := strings.Cut(spec.Username[strings.Index(spec.Username, `\`)+1:], "@")
	service, _, _ := strings.Cut(spec.ServicePrincipal, "@")
	gss := &rfc2136.GSS{Service: service, Account: kerberos.Account{Realm: strings.ToUpper(strings.Trim(spec.Realm, " .")), Username: username}}
	if gss.KDCs, err = rfc2136.KDCs(spec.KDCs, k.Servers); err != nil {
		return nil, fmt.Errorf("spec.backend.rfc2136.gssTSIG.kdcs: %w", err)
	}
	switch {
	case spec.KeytabRef != nil:
		gss.Keytab, err = parseSecret(secrets, *spec.KeytabRef, kerberos.ParseKeytab)
	case spec.PasswordRef != nil:
		gss.Password, err = parseSecret(secrets, *spec.PasswordRef, parsePassword)
	default:
		err = errors.New("spec.backend.rfc2136.gssTSIG: set one of passwordRef and keytabRef")
	}
	return gss, err
}

func (k rfc2136Kind) directory(secrets Secrets, gss *rfc2136.GSS) (_ *directory.Directory, err error) {
	const field = "spec.backend.rfc2136.activeDirectory.ldapURL"
	if gss == nil {
		return nil, errors.New(field + ": it needs the account of gssTSIG; set that")
	}
	d, secure := &directory.Directory{Account: gss.Account}, ptr.Deref(k.ActiveDirectory.TLS, v1alpha1.TLS{})
	if d.URL, err = directory.ParseURL(k.ActiveDirectory.LDAPURL); err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	if d.TLS, err = secrets.tlsConfig(secure.SecretRef); err != nil {
		return nil, err
	}
	d.TLS.ServerName = secure.ServerName
	return d, nil
}

// parsePassword keeps spaces. A password that came from a file often ends in a line break.
func parsePassword(data []byte) (string, error) {
	password := strings.TrimRight(string(data), "\r\n")
	if password == "" {
		return "", errors.New("it is empty")
	}
	return password, nil
}
