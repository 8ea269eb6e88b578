// Command prebuild builds the sandbox if it is not cached. "make test" runs it
// first, because "go test" would hide the progress of a build that takes
// minutes, and count them against its time limit.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	_, err := sandbox.Build(ctx, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
