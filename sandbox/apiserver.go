package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/kubernetes/cmd/kube-apiserver/app"
	"k8s.io/kubernetes/cmd/kube-apiserver/app/options"
)

const loopback = "127.0.0.1"

var apiServerFlags = []string{
	"--etcd-servers=" + etcdURL.String(),
	"--bind-address=" + loopback,
	"--advertise-address=" + loopback,
	"--endpoint-reconciler-type=none", // the others refuse a loopback address
	"--tls-cert-file=" + certFile,
	"--tls-private-key-file=" + keyFile,
	"--token-auth-file=" + tokenFile,
	"--authorization-mode=RBAC",
	"--service-account-issuer=https://kubernetes.default.svc",
	"--service-account-key-file=" + signingKeyFile,
	"--service-account-signing-key-file=" + signingKeyFile,
	"--service-cluster-ip-range=10.96.0.0/12,fd00:10:96::/108",
	// Every LoadBalancer Service takes a node port, and benchmarks make
	// thousands. Nothing listens on them.
	"--service-node-port-range=1024-65535",
	// No controller here makes default ServiceAccounts or lifts node taints.
	"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
	"--enable-priority-and-fairness=false",
}

type apiServer struct {
	admin   *rest.Config
	stopped <-chan error
}

// listen binds the address of the kubeconfig in the working directory. With none,
// it binds the given loopback port and makes the credentials.
func listen(port uint) (net.Listener, *rest.Config, error) {
	if _, err := os.Stat(kubeconfigFile); err == nil {
		admin, err := clientcmd.BuildConfigFromFlags("", kubeconfigFile)
		if err != nil {
			return nil, nil, err
		}
		listener, err := net.Listen("tcp", strings.TrimPrefix(admin.Host, "https://"))
		return listener, admin, err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("%s:%d", loopback, port))
	if err != nil {
		return nil, nil, err
	}
	admin, err := writeCredentials(listener.Addr().String())
	if err != nil {
		return nil, nil, fmt.Errorf("write credentials: %w", err)
	}
	return listener, admin, nil
}

// startAPIServer returns once kube-apiserver is ready.
func startAPIServer(ctx context.Context, port uint) (*apiServer, error) {
	listener, admin, err := listen(port)
	if err != nil {
		return nil, err
	}
	admin.QPS = -1
	rest.SetDefaultWarningHandler(rest.NoWarnings{})
	completed, err := apiServerOptions(ctx, listener)
	if err != nil {
		return nil, err
	}

	stopped := make(chan error, 1)
	go func() { stopped <- errors.Join(errors.New("kube-apiserver stopped"), app.Run(ctx, completed)) }()
	server := &apiServer{admin: admin, stopped: stopped}
	return server, server.waitUntilReady(ctx)
}

func apiServerOptions(ctx context.Context, listener net.Listener) (options.CompletedOptions, error) {
	opts := options.NewServerRunOptions()
	flags := pflag.NewFlagSet("kube-apiserver", pflag.ContinueOnError)
	for _, set := range opts.Flags().FlagSets {
		flags.AddFlagSet(set)
	}
	if err := flags.Parse(apiServerFlags); err != nil {
		return options.CompletedOptions{}, err
	}
	opts.SecureServing.Listener = listener
	opts.SecureServing.BindPort = listener.Addr().(*net.TCPAddr).Port
	if err := opts.GenericServerRunOptions.ComponentGlobalsRegistry.Set(); err != nil {
		return options.CompletedOptions{}, err
	}
	completed, err := opts.Complete(ctx)
	if err != nil {
		return options.CompletedOptions{}, err
	}
	return completed, errors.Join(completed.Validate()...)
}

func (s *apiServer) waitUntilReady(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(s.admin)
	if err != nil {
		return err
	}
	// The listener accepts connections long before the server reads from them. On a busy
	// machine the checks behind /readyz take seconds, too.
	ask := func(path string) error {
		return client.RESTClient().Get().AbsPath(path).Timeout(15 * time.Second).Do(ctx).Error()
	}
	for ask("/readyz") != nil || ask("/api/v1/namespaces/default") != nil {
		select {
		case err := <-s.stopped:
			return err
		case <-time.After(25 * time.Millisecond):
		}
	}
	return nil
}
