package rig

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
)

// NodesBinary is the path of a zonesmith-nodes executable.
type NodesBinary string

// BuildNodes compiles zonesmith-nodes into dir.
func BuildNodes(ctx context.Context, dir string) (NodesBinary, error) {
	path, err := build(ctx, dir, "zonesmith-nodes")
	return NodesBinary(path), err
}

// Preview runs "zonesmith-nodes --preview" to its end, under the rules of Start.
func (b NodesBinary) Preview(ctx context.Context, kubeconfig, config string, stdout, stderr io.Writer) error {
	path := string(b) + "-preview.yaml"
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, string(b), "--config="+path, "--kubeconfig="+kubeconfig, "--preview")
	cmd.Env, cmd.Stdout, cmd.Stderr = slices.Concat(awsCredentials, isolation), stdout, stderr
	return cmd.Run()
}

var awsCredentials = []string{"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"}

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
	return launch(cmd, listen, awsCredentials...)
}
