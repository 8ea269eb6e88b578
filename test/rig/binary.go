// Package rig drives the real zonesmith binary from the outside, as a user
// does: it builds it, runs it against a sandbox, edits objects, and reads
// conditions and DNS answers. The demo and the end-to-end tests are written in
// it. It imports nothing of the product, so it sees only the public contract.
package rig

import (
	"context"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// SystemNamespace is where Install and Start put Zonesmith's own objects.
const SystemNamespace = "zonesmith-system"

// Binary is the path of a zonesmith executable.
type Binary string

// Build compiles zonesmith into dir, with the race detector if the calling
// program has it.
func Build(ctx context.Context, dir string) (Binary, error) {
	path, err := build(ctx, dir, "zonesmith")
	return Binary(path), err
}

func build(ctx context.Context, dir, program string) (string, error) {
	root, err := sandbox.CheckoutRoot()
	if err != nil {
		return "", err
	}
	// "go test" reuses a result until something that the test read changes,
	// and it does not see what the compiler reads.
	for _, sources := range []string{"go.mod", "api", "cmd", "internal"} {
		err := filepath.WalkDir(filepath.Join(root, sources), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return "", err
		}
	}

	path := filepath.Join(dir, program)
	args := []string{"build", "-ldflags=-w", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if _, err := sandbox.Go(ctx, root, append(args, "./cmd/"+program)...); err != nil {
		return "", fmt.Errorf("build %s: %w", program, err)
	}
	return path, nil
}

// Install gives a cluster what "zonesmith run" needs: the CRDs and the system
// namespace.
func (b Binary) Install(ctx context.Context, cluster *sandbox.Cluster) error {
	crds, err := exec.CommandContext(ctx, string(b), "crds").Output()
	if err != nil {
		return fmt.Errorf("run zonesmith crds: %w", err)
	}
	if err := cluster.Apply(ctx, crds); err != nil {
		return err
	}
	return cluster.Apply(ctx, []byte("apiVersion: v1\nkind: Namespace\nmetadata: {name: "+SystemNamespace+"}"))
}
