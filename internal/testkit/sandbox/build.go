package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// linkerFlags drops debug data, and makes the API server report its
	// version, which kubectl and Helm check.
	linkerFlags = "-s -w -X k8s.io/component-base/version.gitVersion="
	// keepUnused is how long the binary of an earlier revision stays cached.
	keepUnused = 7 * 24 * time.Hour
)

// Build returns the path of the sandbox binary, compiling it into the user's
// cache directory if these sources have not been compiled before. It reports
// to progress only when there is a wait. Any number of processes may call it at
// once: one builds, and the others wait for it.
func Build(ctx context.Context, progress io.Writer) (string, error) {
	root, err := CheckoutRoot()
	if err != nil {
		return "", err
	}
	source := filepath.Join(root, "sandbox")
	binary, err := cachePath(source)
	if err != nil {
		return "", fmt.Errorf("find the sandbox's place in the cache: %w", err)
	}
	if markUsed(binary) {
		return binary, nil
	}

	lock, err := lockCache(ctx, filepath.Dir(binary), progress)
	if err != nil {
		return "", fmt.Errorf("lock the sandbox cache: %w", err)
	}
	defer func() { _ = lock.Close() }()
	if markUsed(binary) {
		return binary, nil
	}

	say(progress, "Building the sandbox, a real etcd and kube-apiserver, from Go modules.")
	say(progress, "The first build takes about 11 CPU-minutes (6 minutes on two cores); later runs reuse")
	say(progress, "%s", binary)
	say(progress, "The demo needs no build if etcd and kube-apiserver are in $KUBEBUILDER_ASSETS or on the PATH.")
	start := time.Now()
	done := make(chan error, 1)
	var packages compiled
	go func() { done <- compile(ctx, source, binary, &packages) }()
	for {
		select {
		case <-time.After(30 * time.Second):
			say(progress, "  %s after %s", &packages, time.Since(start).Round(time.Second))
		case err := <-done:
			if err != nil {
				return "", fmt.Errorf("build the sandbox: %w", err)
			}
			say(progress, "Built the sandbox in %s.", time.Since(start).Round(time.Second))
			removeUnused(filepath.Dir(binary))
			return binary, nil
		}
	}
}

// built reports whether Build would return at once.
func built() bool {
	root, err := CheckoutRoot()
	binary, pathErr := cachePath(filepath.Join(root, "sandbox"))
	return err == nil && pathErr == nil && markUsed(binary)
}

// compiled counts the packages that "go build -v" lists, one to a line.
type compiled struct{ begun, total atomic.Int64 }

func (c *compiled) Write(p []byte) (int, error) {
	c.begun.Add(int64(bytes.Count(p, []byte("\n"))))
	return len(p), nil
}

func (c *compiled) String() string {
	switch begun, total := c.begun.Load(), c.total.Load(); {
	case total == 0:
		return "still fetching modules"
	case begun < total:
		return fmt.Sprintf("%d of %d packages", begun, total)
	}
	return "linking"
}

// CheckoutRoot returns the top of the Zonesmith checkout that holds the working
// directory.
func CheckoutRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "sandbox", "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the sandbox is built from source: run this inside a checkout of Zonesmith")
}

// cachePath names the binary after everything that goes into it.
func cachePath(source string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	files, err := os.ReadDir(source)
	if err != nil {
		return "", err
	}
	inputs := []byte(runtime.GOOS + runtime.GOARCH + linkerFlags)
	for _, file := range files {
		name := file.Name()
		isCode := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if !isCode && name != "go.mod" && name != "go.sum" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(source, name))
		if err != nil {
			return "", err
		}
		inputs = fmt.Appendf(inputs, "\n%s %x", name, sha256.Sum256(content))
	}
	sum := sha256.Sum256(inputs)
	return filepath.Join(cache, "zonesmith", fmt.Sprintf("sandbox-%x", sum[:8])), nil
}

// markUsed reports whether binary exists, and saves it from removeUnused.
func markUsed(binary string) bool {
	return os.Chtimes(binary, time.Time{}, time.Now()) == nil
}

// removeUnused is best effort: what stays costs only disk space.
func removeUnused(dir string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		info, err := file.Info()
		if err == nil && strings.HasPrefix(file.Name(), "sandbox-") && time.Since(info.ModTime()) > keepUnused {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// lockCache returns a file whose lock lasts until it is closed or the process
// dies, so an interrupted build blocks no later one.
func lockCache(ctx context.Context, dir string, progress io.Writer) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock, err := os.Create(filepath.Join(dir, "build.lock"))
	if err != nil {
		return nil, err
	}
	for first := true; ; first = false {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return lock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(err, lock.Close())
		}
		if first {
			say(progress, "Waiting for another process to finish building the sandbox.")
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), lock.Close())
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// compile makes binary appear whole or not at all.
func compile(ctx context.Context, source, binary string, packages *compiled) error {
	version, err := Go(ctx, source, "list", "-m", "-f", "{{.Version}}", "k8s.io/kubernetes")
	if err != nil {
		return err
	}
	stale, err := Go(ctx, source, "list", "-buildvcs=false", "-deps", "-f", "{{if .Stale}}x{{end}}", ".")
	if err != nil {
		return err
	}
	packages.total.Store(int64(strings.Count(stale, "x")))
	partial := binary + ".partial"
	if _, err := runGo(ctx, source, packages, "build", "-v", "-buildvcs=false", "-ldflags", linkerFlags+version, "-o", partial, "."); err != nil {
		return err
	}
	return os.Rename(partial, binary)
}

// Go runs the go command in dir and returns what it prints. It uses the
// Makefile's settings, so that all builds share what is in Go's build cache.
func Go(ctx context.Context, dir string, args ...string) (string, error) {
	return runGo(ctx, dir, io.Discard, args...)
}

func runGo(ctx context.Context, dir string, log io.Writer, args ...string) (string, error) {
	// An interrupted go command leaves its work directory behind.
	work, err := os.MkdirTemp("", "zonesmith-build-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()

	var stderr tail
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cgo := "CGO_ENABLED=0"
	if slices.Contains(args, "-race") {
		cgo = "CGO_ENABLED=1" // the race detector needs it
	}
	cmd.Env = append(cmd.Environ(), cgo, "GOWORK=off", "GOTMPDIR="+work)
	cmd.Stderr = io.MultiWriter(&stderr, log)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, stderr.bytes)
	}
	return strings.TrimSpace(string(out)), nil
}

func say(progress io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(progress, format+"\n", args...)
}
