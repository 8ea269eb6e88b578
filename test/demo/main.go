// Command demo is "make demo". It runs Zonesmith on a throwaway control plane,
// walks through a scenario, and then leaves both running to be tried by hand.
// Every condition and DNS answer it prints was read from them, and checked.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

func main() {
	once := flag.Bool("once", false, "exit after the walk")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, os.Stdout, *once)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case interrupted:
		fmt.Println("\nStopped.")
		if *once {
			os.Exit(1) // the walk was cut short, so it has not passed
		}
	case err != nil:
		fmt.Fprintln(os.Stderr, "\nThe demo failed:", err)
		os.Exit(1)
	}
}

// demo is a running control plane and a running Zonesmith.
type demo struct {
	out       io.Writer
	cluster   *sandbox.Cluster
	addresses rig.Addresses
}

// run leaves no process and no file behind, however it ends.
func run(ctx context.Context, out io.Writer, once bool) (err error) {
	d := &demo{out: out}
	dir, err := os.MkdirTemp("", "zonesmith-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	d.say("Building zonesmith.")
	binary, err := rig.Build(ctx, dir)
	if err != nil {
		return err
	}

	d.say("Starting the sandbox: a real etcd and kube-apiserver, on loopback only.")
	d.say("Its load balancer is pretend: it hands out 192.0.2.x addresses that lead nowhere.")
	d.cluster, err = sandbox.Start(ctx, sandbox.Options{PretendLoadBalancer: true, UseInstalled: true, Progress: out})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.cluster.Stop()) }()
	if err := binary.Install(ctx, d.cluster); err != nil {
		return err
	}

	if d.addresses, err = rig.FreeAddresses(); err != nil {
		return err
	}
	d.say("Starting Zonesmith, with its name server on %s.", d.addresses.DNS)
	zonesmith, err := binary.Start(d.cluster.Kubeconfig, d.addresses)
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, zonesmith.Stop()); err != nil {
			err = fmt.Errorf("%w\n\nZonesmith's log:\n%s", err, zonesmith.Log())
		}
	}()
	if err := zonesmith.WaitUntilReady(ctx); err != nil {
		return err
	}

	if err := d.applyQuickstart(ctx); err != nil {
		return err
	}
	ui, url, err := binary.StartUI(ctx, d.cluster.Kubeconfig, d.addresses)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ui.Stop()) }()
	d.say("The web view is at %s/", url)
	if err := d.walk(ctx); err != nil || once {
		return err
	}
	d.invite(url)
	select {
	case <-ctx.Done():
	case <-zonesmith.Exited(): // Stop reports it
	}
	return nil
}

func (d *demo) applyQuickstart(ctx context.Context) error {
	root, err := sandbox.CheckoutRoot()
	if err != nil {
		return err
	}
	dir := filepath.Join(root, "examples", "quickstart")
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	d.say("Applying examples/quickstart/.")
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".yaml" {
			continue
		}
		manifests, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return err
		}
		if err := d.cluster.Apply(ctx, manifests); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return nil
}

func (d *demo) invite(url string) {
	d.say(`
Zonesmith is still running. Open %s/ to watch, and try it from another terminal:

  export KUBECONFIG=%s
  kubectl -n test1 annotate --overwrite service httpbin %s=hello.example.com
  dig @%s -p %d +short hello.example.com
  kubectl -n test1 get service httpbin -o jsonpath='{.status.conditions}'
  kubectl get zonesmith -A

Ctrl-C stops everything and removes its files.`,
		url, d.cluster.Kubeconfig, hostnameKey, d.addresses.DNS.Addr(), d.addresses.DNS.Port())
}

func (d *demo) say(format string, args ...any) {
	_, _ = fmt.Fprintf(d.out, format+"\n", args...)
}
