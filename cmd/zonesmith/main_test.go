package main

import (
	"os/exec"
	"strings"
	"testing"
)

// The compute SDKs would multiply the binary's size. That zonesmith-nodes has each
// shows that the list is spelled right.
func TestOnlyZonesmithNodesLinksAComputeSDK(t *testing.T) {
	imports := func(program string) string {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", program).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	ours, nodes := imports("."), imports("../zonesmith-nodes")
	for _, sdk := range []string{
		"aws-sdk-go-v2/service/ec2", "resourcemanager/compute", "google.golang.org/api/compute", "vmware/govmomi", "gophercloud", "internal/nodes",
	} {
		if strings.Contains(ours, sdk) {
			t.Errorf("zonesmith links %s", sdk)
		}
		if !strings.Contains(nodes, sdk) {
			t.Errorf("zonesmith-nodes does not link %s: mend this list", sdk)
		}
	}
}
