// Zonesmith gives Kubernetes workloads DNS names.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/zonesmith/zonesmith/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
