package open

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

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
