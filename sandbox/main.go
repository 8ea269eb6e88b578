// Command sandbox is a throwaway Kubernetes control plane for the demo and the
// tests: a real etcd, a real kube-apiserver and a few real controllers in one
// process, reachable only over loopback. It has no nodes and runs no Pods.
//
// Once it is ready it prints the path of an administrator's kubeconfig as the
// only line on standard output; logs go to standard error. It stops, and
// removes all its files, on a signal or when standard input is closed, so it
// cannot outlive the program that started it.
//
// It is a module of its own because k8s.io/kubernetes needs replace
// directives, which would break "go install" of the main module.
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
	"runtime/debug"
	"syscall"
)

func main() {
	flags := flag.NewFlagSet("sandbox", flag.ExitOnError)
	loadBalancer := flags.Bool("pretend-load-balancer", false,
		"give LoadBalancer Services addresses from "+pretendRange.String()+" that lead nowhere")
	_ = flags.Parse(os.Args[1:]) // exits on an error

	if err := run(*loadBalancer); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

// run returns without shutting anything down: a graceful stop takes seconds,
// and there is no state worth keeping.
func run(loadBalancer bool) (err error) {
	// Start-up is mostly allocation; collecting less often shortens it.
	debug.SetGCPercent(400)
	signal.Ignore(syscall.SIGPIPE) // a dead parent must not stop the clean-up
	stop, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()

	dir, err := os.MkdirTemp("", "zonesmith-sandbox-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove(dir)) }()
	// Relative paths keep etcd's socket within the 104 bytes that macOS allows.
	if err := os.Chdir(dir); err != nil {
		return err
	}

	failed := make(chan error, 1)
	go func() { failed <- serve(context.Background(), loadBalancer) }()
	select {
	case <-stop.Done():
		return nil
	case err := <-failed:
		return err
	}
}

// remove tries more than once, because etcd may be creating files in dir.
func remove(dir string) (err error) {
	for range 10 {
		if err = os.RemoveAll(dir); err == nil {
			break
		}
	}
	return err
}

// serve runs the control plane in the working directory until it fails.
func serve(ctx context.Context, loadBalancer bool) error {
	if err := startEtcd(); err != nil {
		return fmt.Errorf("start etcd: %w", err)
	}
	server, err := startAPIServer(ctx)
	if err != nil {
		return fmt.Errorf("start kube-apiserver: %w", err)
	}
	if err := startControllers(ctx, server.admin, loadBalancer); err != nil {
		return fmt.Errorf("start controllers: %w", err)
	}
	kubeconfig, err := filepath.Abs(kubeconfigFile)
	if err != nil {
		return err
	}
	fmt.Println(kubeconfig)
	return <-server.stopped
}
