// Package mototest runs moto, an independent implementation of AWS's APIs, for
// tests. It takes any credentials, and keeps its state in memory.
package mototest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/internal/testkit/subprocess"
)

// startTimeout allows for Python on a busy machine.
const startTimeout = 3 * time.Minute

var listening = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)\s`)

// Run starts a server on loopback that lasts as long as the test, and returns its
// URL. It ends the test if moto is not installed. A start takes seconds, so let
// subtests share one.
func Run(t testing.TB) string {
	t.Helper()
	program := needs.Program(t, "moto_server", "pip install 'moto[server]'")
	log := filepath.Join(t.TempDir(), "moto.log")
	cmd := exec.Command(program, "--host=127.0.0.1", "--port=0")
	// The caller's environment could lead to a real account.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull}
	server, err := subprocess.Start(cmd, log)
	if err != nil {
		t.Fatalf("start moto: %v", err)
	}
	t.Cleanup(server.Kill)

	for poll, timeout := time.Tick(20*time.Millisecond), time.After(startTimeout); ; {
		text, _ := os.ReadFile(log)
		if match := listening.FindSubmatch(text); match != nil {
			return string(match[1])
		}
		select {
		case <-poll:
		case <-server.Exited():
			text, _ = os.ReadFile(log)
			t.Fatalf("moto exited:\n%s", text)
		case <-timeout:
			t.Fatalf("moto does not listen after %s:\n%s", startTimeout, text)
		}
	}
}
