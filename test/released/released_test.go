package released

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

// build is a checkout, and the two programs that were built from it.
type build struct {
	checkout  string
	zonesmith rig.Binary
	nodes     string
}

func TestReleases(t *testing.T) {
	releases, err := filepath.Glob("testdata/*")
	if err != nil || len(releases) == 0 {
		t.Fatalf("found no releases (error: %v)", err)
	}
	checkout, err := sandbox.CheckoutRoot()
	check(t, err)
	zonesmith, err := rig.Build(t.Context(), t.TempDir())
	check(t, err)

	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			t.Run("interface", func(t *testing.T) {
				nodes, err := rig.BuildNodes(t.Context(), t.TempDir())
				check(t, err)
				testInterface(t, release, build{checkout: checkout, zonesmith: zonesmith, nodes: string(nodes)})
			})
			t.Run("stored", func(t *testing.T) { testStored(t, release, zonesmith) })
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

// readLines returns the lines of a file, which must have some.
func readLines(t *testing.T, path string) []string {
	t.Helper()
	lines := strings.FieldsFunc(string(readFile(t, path)), func(c rune) bool { return c == '\n' })
	if len(lines) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return lines
}
