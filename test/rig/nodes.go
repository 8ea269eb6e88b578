package rig

import (
	"context"
	"os"
	"os/exec"
)

// NodesBinary is the path of a zonesmith-nodes executable.
type NodesBinary string

// BuildNodes compiles zonesmith-nodes into dir.
func BuildNodes(ctx context.Context, dir string) (NodesBinary, error) {
	path, err := build(ctx, dir, "zonesmith-nodes")
	return NodesBinary(path), err
}

// Start runs zonesmith-nodes with the text of a configuration, which may name only
// AWS, and that with an endpoint. Its credentials are fixed, and it never asks a
// metadata service.
func (b NodesBinary) Start(kubeconfig, config string, listen Addresses, flags ...string) (*Process, error) {
	path := string(b) + ".yaml"
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(string(b), append([]string{
		"--config=" + path,
		"--kubeconfig=" + kubeconfig,
		"--health-address=" + listen.Health.String(),
		"--metrics-address=" + listen.Metrics.String(),
	}, flags...)...)
	return launch(cmd, listen, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test")
}
