package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The compute SDKs would multiply the binary's size. That zonesmith-nodes has each
// shows that the list is spelled right.
func TestOnlyZonesmithNodesLinksAComputeSDK(t *testing.T) {
	ours, nodes := goTool(t, "list", "-deps", "."), goTool(t, "list", "-deps", "../zonesmith-nodes")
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

// Once any linked code calls a method by its name, as text/template and html/template do, the linker
// keeps every exported method. That adds 15 MB to the binary, and nearly as much to resident memory.
func TestTheLinkerDropsMethodsThatNobodyCalls(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "zonesmith")
	goTool(t, "build", "-o", binary, ".")
	symbols := goTool(t, "tool", "nm", binary)
	const client = "service/route53.(*Client)."
	if !strings.Contains(symbols, client+"ChangeResourceRecordSets") {
		t.Fatal("a method that is called has no symbol: mend this test")
	}
	if strings.Contains(symbols, client+"CreateHealthCheck") {
		t.Error("methods that nobody calls are linked; `go build -ldflags=-dumpdep` marks the cause with <ReflectMethod>")
	}
}

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}
