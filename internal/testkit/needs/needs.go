// Package needs lets a test depend on a program that a user may not have. Such
// a test is skipped, and "make test" ends by saying so; in CI it fails, so that
// nothing goes untested unnoticed.
package needs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// skippedEnv names the file from which "make test" takes its last line.
const skippedEnv = "ZONESMITH_SKIPPED"

// Program returns the path of the named program. If there is none it ends the
// test, and tells the user to run the install command.
func Program(t testing.TB, name, install string) string {
	t.Helper()
	// Servers are installed in sbin, which most users' PATH lacks.
	for _, dir := range []string{"", "/usr/sbin/", "/usr/local/sbin/", "/opt/homebrew/sbin/"} {
		if path, err := exec.LookPath(dir + name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing: have .ci/run install it (%s)", name, install)
	}
	skip(t, fmt.Sprintf("%s (%s)", name, install))
	return ""
}

// Root ends the test unless it runs as root, which it needs for a purpose.
func Root(t testing.TB, purpose string) {
	t.Helper()
	switch {
	case os.Geteuid() == 0:
	case os.Getenv("CI") == "true":
		t.Fatalf("%s needs root", purpose)
	default:
		skip(t, "root (for "+purpose+")")
	}
}

func skip(t testing.TB, need string) {
	t.Helper()
	if path := os.Getenv(skippedEnv); path != "" {
		if err := appendLine(path, need); err != nil {
			t.Fatalf("record the skip: %v", err)
		}
	}
	t.Skipf("needs %s", need)
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
