package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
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
	config, err := c.loader().ClientConfig()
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

// Namespace returns the chosen context's, which is "default" if it states none.
func (c *ClusterFlags) Namespace() string {
	namespace, _, _ := c.loader().Namespace() // Config reports the error.
	return cmp.Or(namespace, "default")
}

func (c *ClusterFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.WarnIfAllMissing, rules.MigrationRules = c.kubeconfig, false, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.context})
}

// DiscardClientLogs is for a command that runs for long and keeps no log. Without any logger,
// controller-runtime prints a stack trace for a client that is made after its first 30 seconds.
func DiscardClientLogs() { ctrllog.SetLogger(logr.New(ctrllog.NullLogSink{})) }

// LogFlags choose how much is logged, and in what form.
type LogFlags struct {
	level, format string
}

// Register adds --log-level and --log-format.
func (l *LogFlags) Register(f *pflag.FlagSet) {
	f.StringVar(&l.level, "log-level", "info", "debug, info, warn or error")
	f.StringVar(&l.format, "log-format", "text", "text or json")
}

// Install returns the logger, and makes the Kubernetes libraries use it too.
func (l *LogFlags) Install(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(l.level)) != nil {
		return nil, fmt.Errorf("--log-level is %q; give debug, info, warn or error", l.level)
	}
	var handler slog.Handler
	switch options := (&slog.HandlerOptions{Level: level}); l.format {
	case "text":
		handler = slog.NewTextHandler(w, options)
	case "json":
		handler = slog.NewJSONHandler(w, options)
	default:
		return nil, fmt.Errorf("--log-format is %q; give text or json", l.format)
	}
	log := slog.New(handler)
	klog.SetSlogLogger(log)
	ctrllog.SetLogger(logr.FromSlogHandler(handler))
	return log, nil
}
