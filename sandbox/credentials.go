package main

import (
	"crypto/rand"
	"errors"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// The files that writeCredentials leaves in the working directory.
const (
	kubeconfigFile = "kubeconfig"
	certFile       = "server.crt"
	keyFile        = "server.key"
	signingKeyFile = "service-accounts.key"
	tokenFile      = "tokens.csv"
)

// writeCredentials makes new keys and a new administrator's token for an API
// server at the given loopback address, and returns the administrator's view.
func writeCredentials(address string) (*rest.Config, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err != nil {
		return nil, err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	token := rand.Text()

	const name = "zonesmith-sandbox"
	kubeconfig := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: "https://" + address, CertificateAuthorityData: certificate}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
	err = errors.Join(
		os.WriteFile(certFile, certificate, 0o600),
		os.WriteFile(keyFile, key, 0o600),
		os.WriteFile(signingKeyFile, signingKey, 0o600),
		os.WriteFile(tokenFile, []byte(token+",admin,admin,system:masters\n"), 0o600),
		clientcmd.WriteToFile(kubeconfig, kubeconfigFile),
	)
	if err != nil {
		return nil, err
	}
	return clientcmd.NewDefaultClientConfig(kubeconfig, nil).ClientConfig()
}
