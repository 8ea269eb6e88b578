// Command sandbox is a throwaway Kubernetes control plane for the demo and the
// tests: a real etcd, a real kube-apiserver and a few real controllers in one
// process, reachable only over loopback. It has no nodes and runs no Pods.
//
// Once it is ready it prints the path of an administrator's kubeconfig on
// standard output; logs go to standard error. It stops, and removes all its
// files, on a signal or when standard input is closed, so it cannot outlive the
// program that started it.
//
// The line "halt" on standard input crashes the control plane, and is answered
// with "halted". "resume" starts it again with the same address, credentials and
// data, and is answered with the kubeconfig's path.
//
// It is a module of its own because k8s.io/kubernetes needs replace
// directives, which would break "go install" of the main module.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
)

const dirPrefix = "zonesmith-sandbox-"

func main() {
	flags := flag.NewFlagSet("sandbox", flag.ExitOnError)
	port := flags.Uint("port", 0, "the loopback port of the API server; with 0, another program may take the port during a halt")
	haltedIn := flags.String("halted-in", "", "the directory of a halted sandbox; it sets this itself")
	_ = flags.Parse(os.Args[1:]) // exits on an error

	if err := run(*port, *haltedIn); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

// run returns without shutting anything down: a graceful stop takes seconds,
// and there is no state worth keeping.
func run(port uint, haltedIn string) (err error) {
	// Start-up is mostly allocation; collecting less often shortens it.
	debug.SetGCPercent(400)
	signal.Ignore(syscall.SIGPIPE) // a dead parent must not stop the clean-up
	stop, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer cancel()
	input := commands(cancel)

	dir, halted := haltedIn, haltedIn != ""
	if halted {
		// It is about to be removed, so it had better be ours.
		if !strings.HasPrefix(filepath.Base(dir), dirPrefix) {
			return fmt.Errorf("%s is not the directory of a sandbox", dir)
		}
	} else if dir, err = os.MkdirTemp("", dirPrefix); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove(dir)) }()
	// Relative paths keep etcd's socket within the 104 bytes that macOS allows.
	if err := os.Chdir(dir); err != nil {
		return err
	}

	failed := make(chan error, 1)
	start := func() {
		// A stop waits for this: etcd ends the process if its files go while it starts.
		if err := startEtcd(); err != nil {
			failed <- fmt.Errorf("start etcd: %w", err)
			return
		}
		go func() { failed <- serve(context.Background(), port) }()
	}
	if halted {
		fmt.Println(haltedReply)
	} else {
		start()
	}
	for {
		select {
		case <-stop.Done():
			return nil
		case err := <-failed:
			return err
		case command := <-input:
			switch {
			case command == haltCommand:
				return halt(dir)
			case command == resumeCommand && halted:
				halted = false
				start()
			default:
				return fmt.Errorf("cannot %q now; the commands are %s and then %s", command, haltCommand, resumeCommand)
			}
		}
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

// serve runs the rest of the control plane in the working directory until it fails.
func serve(ctx context.Context, port uint) error {
	server, err := startAPIServer(ctx, port)
	if err != nil {
		return fmt.Errorf("start kube-apiserver: %w", err)
	}
	if err := startControllers(ctx, server.admin); err != nil {
		return fmt.Errorf("start controllers: %w", err)
	}
	kubeconfig, err := filepath.Abs(kubeconfigFile)
	if err != nil {
		return err
	}
	fmt.Println(kubeconfig)
	return <-server.stopped
}
