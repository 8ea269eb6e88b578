package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/cli/webview"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

const defaultUIAddress = "127.0.0.1:7053"

type uiFlags struct {
	clusterFlags
	address, namespace, server string
}

func uiCommand() *cobra.Command {
	var o uiFlags
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve a read-only web view of the zones and names, on this machine",
		Example: `  # All that your kubeconfig may see
  zonesmith ui

  # One namespace, on any free port
  zonesmith ui -n shop --address 127.0.0.1:0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.serve(cmd) },
	}
	f := cmd.Flags()
	f.StringVar(&o.address, "address", defaultUIAddress, "loopback address to listen on, as HOST:PORT; port 0 is any free one")
	f.StringVarP(&o.namespace, "namespace", "n", "", "show only this namespace (default: all, if you may, or else the context's)")
	f.StringVar(&o.server, "server", "", "DNS server to ask for live answers, as host or host:port (default: each zone's own)")
	o.register(f)
	o.registerRun(f)
	return cmd
}

func (o *uiFlags) serve(cmd *cobra.Command) error {
	address, err := parseLoopback(o.address)
	if err != nil {
		return err
	}
	if o.namespace != "" {
		if err := checkNamespace(o.namespace); err != nil {
			return fmt.Errorf("-n: %w; give one such as shop", err)
		}
	}
	config, err := o.trackerConfig(o.namespace)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address.String())
	if errors.Is(err, syscall.EADDRINUSE) && !cmd.Flags().Changed("address") {
		// Another web view is likely to be there, for another cluster.
		listener, err = net.Listen("tcp", netip.AddrPortFrom(address.Addr(), 0).String())
	}
	if err != nil {
		return fmt.Errorf("cannot listen; give another --address, such as 127.0.0.1:0: %w", err)
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	config.Fallback = o.cluster.Namespace()
	names := tracker.New(config)
	pages := webview.Config{Source: names, Cluster: config.REST.Host, ClusterFlags: givenClusterFlags(cmd), Server: o.server}
	if o.systemNamespace != process.DefaultSystemNamespace {
		pages.SystemNamespace = o.systemNamespace
	}
	server := &http.Server{Handler: webview.New(ctx, pages), ReadHeaderTimeout: 10 * time.Second}
	running.Go(func() { names.Run(ctx) })
	running.Go(func() {
		<-ctx.Done()
		_ = server.Close() // Nothing is written, so no request has to finish.
	})
	if _, err := fmt.Fprintf(cmd.OutOrStdout(), "The web view is at http://%s/\nIt only reads, with your kubeconfig's rights. Ctrl-C stops it.\n", listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// parseLoopback refuses any other address, since the web view has no login and acts as its user.
func parseLoopback(text string) (netip.AddrPort, error) {
	spelled := text
	if host, port, _ := strings.Cut(text, ":"); host == "" || host == "localhost" {
		spelled = "127.0.0.1:" + port
	}
	address, err := netip.ParseAddrPort(spelled)
	if err != nil || !address.Addr().IsLoopback() {
		return address, fmt.Errorf("--address %.100q is not a loopback address with a port, and the web view has no login; give one such as %s, and use an SSH tunnel from elsewhere", text, defaultUIAddress)
	}
	return address, nil
}

// givenClusterFlags returns the flags that lead a copied command to the cluster that is on show.
func givenClusterFlags(cmd *cobra.Command) (words []string) {
	for _, name := range []string{"kubeconfig", "context"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			words = append(words, "--"+name+"="+flag.Value.String())
		}
	}
	return words
}
