package open

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// ErrSecretMissing means that a Secret, or a key in it, is not there.
var ErrSecretMissing = errors.New("a Secret is missing")

// errSecretUnreadable means that a Secret may well be there, so "create it" would be bad advice.
var errSecretUnreadable = errors.New("cannot read the Secret")

// Reason returns the reason of a zone's condition for an error in opening its backend or reading its keys.
func Reason(err error) string {
	switch {
	case errors.Is(err, ErrSecretMissing), errors.Is(err, errSecretUnreadable):
		return v1alpha1.ReasonSecretMissing
	case errors.Is(err, backend.ErrCredentials):
		return v1alpha1.ReasonBadCredentials
	}
	return v1alpha1.ReasonInvalidSpec
}

// Secrets are those of one namespace.
type Secrets struct {
	Namespace string
	// Data has each Secret's data by its name.
	Data map[string]map[string][]byte
	// unread says why a Secret that may well exist is not in Data.
	unread map[string]string
}

// ReadSecrets returns those of the named Secrets that can be read.
func ReadSecrets(ctx context.Context, reader client.Reader, namespace string, names []string) Secrets {
	s := Secrets{Namespace: namespace, Data: map[string]map[string][]byte{}, unread: map[string]string{}}
	for _, name := range names {
		var secret corev1.Secret
		if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &secret); err == nil {
			s.Data[name] = secret.Data
		} else if client.IgnoreNotFound(err) != nil {
			s.unread[name] = err.Error()
		}
	}
	return s
}

func (s Secrets) get(ref v1alpha1.SecretRef) (map[string][]byte, error) {
	if why, unread := s.unread[ref.Name]; unread {
		return nil, fmt.Errorf("%w %s/%s: %s", errSecretUnreadable, s.Namespace, ref.Name, why)
	}
	data, found := s.Data[ref.Name]
	if !found {
		return nil, fmt.Errorf("%w: create %s in the namespace %s", ErrSecretMissing, ref.Name, s.Namespace)
	}
	return data, nil
}

// namesOf returns the name of a Secret that is optional.
func namesOf(ref *v1alpha1.SecretKeyRef) []string {
	if ref == nil {
		return nil
	}
	return []string{ref.Name}
}

// parseSecret reads one key of a Secret. The errors of parse must not quote it.
func parseSecret[T any](s Secrets, ref v1alpha1.SecretKeyRef, parse func([]byte) (T, error)) (none T, _ error) {
	data, err := s.get(ref.SecretRef)
	if err != nil {
		return none, err
	}
	key := cmp.Or(ref.Key, "secret")
	value, found := data[key]
	if !found {
		return none, fmt.Errorf("%w a key: add %q to %s/%s", ErrSecretMissing, key, s.Namespace, ref.Name)
	}
	parsed, err := parse(value)
	if err != nil {
		return none, fmt.Errorf("%w: key %q of the Secret %s/%s: %w", backend.ErrCredentials, key, s.Namespace, ref.Name, err)
	}
	return parsed, nil
}

// TSIGKey reads a key from its Secret.
func (s Secrets) TSIGKey(key v1alpha1.TSIG) (tsig.Key, error) {
	return parseSecret(s, key.SecretRef, func(secret []byte) (tsig.Key, error) {
		return tsig.ParseKey(key.KeyName, key.Algorithm, secret)
	})
}

// parseToken reads a key that is sent in a header. One that came from a file often
// ends in a line break.
func parseToken(data []byte) (string, error) {
	token := strings.TrimSpace(string(data))
	if token == "" || strings.ContainsFunc(token, unicode.IsControl) {
		return "", errors.New("it is empty or has several lines")
	}
	return token, nil
}

// caKey is where a Secret has the certificates to trust.
const caKey = "ca.crt"

// tlsSecretNames returns the name of the Secret that optional TLS settings may have.
func tlsSecretNames(spec *v1alpha1.TLS) []string {
	if spec == nil || spec.SecretRef == nil {
		return nil
	}
	return []string{spec.SecretRef.Name}
}

// tlsConfig reads ca.crt, and tls.crt with tls.key, from a Secret that may have
// either or both. With no Secret it trusts the system's roots.
func (s Secrets) tlsConfig(ref *v1alpha1.SecretRef) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if ref == nil {
		return config, nil
	}
	data, err := s.get(*ref)
	if err != nil {
		return nil, err
	}
	if ca, found := data[caKey]; found {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(ca) {
			return nil, fmt.Errorf("%w: %s in the Secret %s/%s has no certificate in PEM", backend.ErrCredentials, caKey, s.Namespace, ref.Name)
		}
	}
	if cert, key := data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]; cert != nil || key != nil {
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("%w: tls.crt and tls.key in the Secret %s/%s: %w", backend.ErrCredentials, s.Namespace, ref.Name, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// httpClient returns the client for the url and tls of the backend at field.
func (s Secrets) httpClient(field, url string, spec *v1alpha1.TLS) (*http.Client, error) {
	if spec == nil {
		return rest.NewHTTPClient(nil), nil
	}
	if !strings.HasPrefix(url, "https:") {
		return nil, fmt.Errorf("%s.tls: the url is not https; change it, or remove tls", field)
	}
	config, err := s.tlsConfig(spec.SecretRef)
	if err != nil {
		return nil, err
	}
	config.ServerName = spec.ServerName
	return rest.NewHTTPClient(config), nil
}
