package program

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// ClusterFlags choose a cluster as kubectl does, or else the one that the pod runs in.
type ClusterFlags struct {
	kubeconfig, context string
}

// Register adds --kubeconfig and --context.
func (c *ClusterFlags) Register(f *pflag.FlagSet) {
	f.StringVar(&c.kubeconfig, "kubeconfig", "", "kubeconfig file (default: $KUBECONFIG, ~/.kube/config, or the pod's service account)")
	f.StringVar(&c.context, "context", "", "kubeconfig context (default: the current one)")
}

// Config returns the way to the chosen cluster.
func (c *ClusterFlags) Config() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.WarnIfAllMissing, rules.MigrationRules = c.kubeconfig, false, nil
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.context}).ClientConfig()
	switch {
	case err == nil:
		return config, nil
	case errors.Is(err, fs.ErrNotExist) && c.kubeconfig != "":
		return nil, fmt.Errorf("the kubeconfig %s does not exist; give the right path with --kubeconfig", c.kubeconfig)
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("no cluster is configured; give a kubeconfig with --kubeconfig or $KUBECONFIG")
	}
	return nil, fmt.Errorf("cannot use the kubeconfig; mend it, or name another with --kubeconfig: %w", err)
}
