package main

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

var (
	allPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}
	programs     = []string{"zonesmith", "zonesmith-nodes"}
)

// parsePlatforms keeps the order of allPlatforms, on which the image's digest depends.
func parsePlatforms(text string) ([]v1.Platform, error) {
	chosen := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(chosen) == 0 || slices.ContainsFunc(chosen, func(p string) bool { return !slices.Contains(allPlatforms, p) }) {
		return nil, fmt.Errorf("the platforms are %q; choose from %s", text, strings.Join(allPlatforms, " "))
	}
	var platforms []v1.Platform
	for _, platform := range allPlatforms {
		if system, architecture, _ := strings.Cut(platform, "/"); slices.Contains(chosen, platform) {
			platforms = append(platforms, v1.Platform{OS: system, Architecture: architecture})
		}
	}
	return platforms, nil
}

// build is the programs for one platform.
type build struct {
	platform v1.Platform
	programs []file
	// licenses are ours, and those of the code that the programs link.
	licenses []file
	// version is what "zonesmith version" says, spelled so that it can be an image's tag.
	version string
	// revision and date are the commit's. The date is that of every packed file.
	revision string
	date     time.Time
}

func compile(ctx context.Context, root string, platform v1.Platform, flags []string) (b build, err error) {
	dir, err := os.MkdirTemp("", "zonesmith-dist-")
	if err != nil {
		return b, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	b.platform = platform
	if _, err := b.goTool(ctx, root, slices.Concat([]string{"build", "-ldflags=-s -w", "-o", dir}, flags, mainPackages())...); err != nil {
		return b, err
	}
	if err := b.readLicenses(ctx, root); err != nil {
		return b, err
	}
	for _, program := range programs {
		content, err := os.ReadFile(filepath.Join(dir, program))
		if err != nil {
			return b, err
		}
		b.programs = append(b.programs, file{program, 0o755, content})
	}
	return b, b.readStamp()
}

func mainPackages() (packages []string) {
	for _, program := range programs {
		packages = append(packages, "./cmd/"+program)
	}
	return packages
}

// goTool runs go for the build's platform, and returns what it prints.
func (b *build) goTool(ctx context.Context, root string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+b.platform.OS, "GOARCH="+b.platform.Architecture)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s: %w", args[0], b.platform, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// readStamp takes the version from where the Go tool has put it: the commit's tag, or
// else a pseudo-version, or "devel" outside Git.
func (b *build) readStamp() error {
	info, err := buildinfo.Read(bytes.NewReader(b.programs[0].content))
	if err != nil {
		return err
	}
	b.version = strings.ReplaceAll(strings.Trim(info.Main.Version, "()"), "+", "-")
	b.date = time.Unix(0, 0).UTC()
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.revision = setting.Value
		case "vcs.time":
			b.date, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return err
}
