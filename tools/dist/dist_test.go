package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// unpack returns a directory with the content of a tar stream.
func unpack(t *testing.T, r io.Reader) string {
	dir := t.TempDir()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		if err == nil && header.Typeflag != tar.TypeDir {
			path := filepath.Join(dir, header.Name)
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, must(io.ReadAll(archive)), header.FileInfo().Mode()))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// The real programs are built without -trimpath here, so that Go's cache has their parts.
func TestPackagedProgramsRun(t *testing.T) {
	o := options{root: root, out: t.TempDir(), platforms: runtime.GOOS + "/" + runtime.GOARCH}
	if err := run(t.Context(), o, io.Discard); err != nil {
		t.Fatal(err)
	}
	archive := must(filepath.Glob(filepath.Join(o.out, "*.tar.gz")))[0]
	version := strings.Split(filepath.Base(archive), "_")[1]
	dirs := []string{unpack(t, must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(archive))))))}
	for _, loadable := range must(filepath.Glob(filepath.Join(o.out, "*_image_"+runtime.GOARCH+".tar"))) {
		dirs = append(dirs, filepath.Join(unpack(t, mutate.Extract(must(tarball.ImageFromPath(loadable, nil)))), "usr/bin"))
	}
	if runtime.GOOS == "linux" && len(dirs) != 2 {
		t.Error("there is no image")
	}
	licenses := string(must(os.ReadFile(filepath.Join(dirs[0], "THIRD_PARTY_LICENSES"))))
	for _, want := range []string{"github.com/miekg/dns: LICENSE", "github.com/aws/aws-sdk-go-v2: NOTICE.txt"} {
		if strings.Count(licenses, want) != 1 {
			t.Errorf("the licenses should have %q once", want)
		}
	}
	for _, dir := range dirs {
		said := string(must(exec.Command(filepath.Join(dir, "zonesmith"), "version").Output()))
		if !strings.Contains(strings.ReplaceAll(said, "+", "-"), version) {
			t.Errorf("the package is for %s, and its program says %q", version, said)
		}
		if err := exec.Command(filepath.Join(dir, "zonesmith-nodes"), "--help").Run(); err != nil {
			t.Error(err)
		}
	}
}

// smallBuilds stand in for the compiler's output on every platform.
func smallBuilds() []build {
	var builds []build
	for _, platform := range must(parsePlatforms(strings.Join(allPlatforms, ","))) {
		builds = append(builds, build{platform: platform, version: "v1.2.3", programs: []file{{"zonesmith", 0o755, []byte(platform.String())}}})
	}
	return builds
}

func TestPackagesAreReproducibleAndSummed(t *testing.T) {
	var checksums [2]string
	for i := range checksums {
		dir, builds := t.TempDir(), smallBuilds()
		names := must(writePackages(dir, builds, must(newImages(builds))))
		if len(names) != 8 {
			t.Fatalf("wrote %v, want four archives, three images and the checksums", names)
		}
		checksums[i] = string(must(os.ReadFile(filepath.Join(dir, "zonesmith_v1.2.3_checksums.txt"))))
		for _, name := range names[:7] {
			if line := fmt.Sprintf("%x  %s\n", sha256.Sum256(must(os.ReadFile(filepath.Join(dir, name)))), name); !strings.Contains(checksums[i], line) {
				t.Errorf("the checksums lack %q", line)
			}
		}
	}
	if checksums[0] != checksums[1] {
		t.Errorf("two runs differ:\n%s\n%s", checksums[0], checksums[1])
	}
}

func TestPushedImageIsTheArchivedOne(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	images, to := must(newImages(smallBuilds())), *must(parseDestination(server.Listener.Addr().String() + "/zonesmith:v1"))
	pushed := must(push(t.Context(), to, images))
	if err := validate.Index(must(remote.Index(to))); err != nil {
		t.Error(err)
	}

	var archive bytes.Buffer
	if err := writeLayout(&archive, images); err != nil {
		t.Fatal(err)
	}
	if digest := must(must(layout.ImageIndexFromPath(unpack(t, &archive))).IndexManifest()).Manifests[0].Digest; pushed != to.String()+"@"+digest.String() {
		t.Errorf("pushed %s, and archived %s", pushed, digest)
	}

	for _, architecture := range []string{"amd64", "arm64"} {
		pulled := must(remote.Image(to, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture})))
		if user := must(pulled.ConfigFile()).Config.User; user != "65532:65532" {
			t.Errorf("the image runs as %q", user)
		}
		dir := unpack(t, mutate.Extract(pulled))
		if program := string(must(os.ReadFile(filepath.Join(dir, "usr/bin/zonesmith")))); program != "linux/"+architecture {
			t.Errorf("the image for %s has the program for %s", architecture, program)
		}
		roots := must(os.ReadFile(filepath.Join(dir, "etc/ssl/certs/ca-certificates.crt")))
		if count := bytes.Count(roots, []byte("BEGIN CERTIFICATE")); count < 50 || !x509.NewCertPool().AppendCertsFromPEM(roots) {
			t.Errorf("the image has %d certificates, or none that can be read", count)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for _, text := range []string{"", "linux", "linux/amd64 windows/amd64"} {
		if _, err := parsePlatforms(text); err == nil {
			t.Errorf("took the platforms %q", text)
		}
	}
	for _, text := range []string{"", "zonesmith:v1", "team/zonesmith:v1", "registry.example.com/zonesmith"} {
		if _, err := parseDestination(text); err == nil {
			t.Errorf("took the destination %q", text)
		}
	}
}
