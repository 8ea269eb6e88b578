// Zonesmith-nodes gives Nodes and PersistentVolumes their placement and addresses
// from the clouds. It is a binary of its own so that zonesmith carries no compute SDK.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nodes"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(process.Execute(ctx, nodes.Command(open), os.Args[1:], os.Stdout, os.Stderr))
}
