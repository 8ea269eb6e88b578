// Command dist builds Zonesmith's packages: an archive for each platform, an OCI image
// for those of Linux, and their checksums. One commit and one version of Go always give
// the same bytes. It needs no Docker daemon, and a registry only to push to.
//
// It is a module of its own, so that nobody who builds or lints Zonesmith needs its
// dependencies.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// The version comes from Git, whatever GOFLAGS says.
	o := options{root: ".", buildFlags: []string{"-trimpath", "-buildvcs=auto"}}
	flag.StringVar(&o.out, "out", "dist", "directory for the packages")
	flag.StringVar(&o.platforms, "platforms", strings.Join(allPlatforms, " "), "platforms to build for")
	flag.Func("push", "push the image to this `REGISTRY/REPOSITORY:TAG`, and write no files", func(text string) (err error) {
		o.push, err = parseDestination(text)
		return err
	})
	quick := flag.Bool("quick", false, "share the build cache of go build; the bytes then depend on where the checkout is")
	flag.Parse()
	if *quick {
		o.buildFlags = slices.DeleteFunc(o.buildFlags, func(flag string) bool { return flag == "-trimpath" })
	}
	if err := run(ctx, o, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

type options struct {
	// root is the checkout.
	root, out  string
	platforms  string
	buildFlags []string
	// push is nil to write files.
	push *name.Tag
}

func run(ctx context.Context, o options, progress io.Writer) error {
	platforms, err := parsePlatforms(o.platforms)
	if err != nil {
		return err
	}
	var builds []build
	for _, platform := range platforms {
		if o.push != nil && platform.OS != "linux" {
			continue
		}
		_, _ = fmt.Fprintln(progress, "Building for", platform.String())
		b, err := compile(ctx, o.root, platform, o.buildFlags)
		if err != nil {
			return err
		}
		builds = append(builds, b)
	}
	images, err := newImages(builds)
	if err != nil {
		return err
	}

	if o.push != nil {
		if len(images) == 0 {
			return errors.New("the image is for Linux; add linux/amd64 or linux/arm64 to the platforms")
		}
		pushed, err := push(ctx, *o.push, images)
		if err == nil {
			_, _ = fmt.Fprintln(progress, "Pushed", pushed)
		}
		return err
	}
	written, err := writePackages(o.out, builds, images)
	for _, file := range written {
		_, _ = fmt.Fprintln(progress, "Wrote", filepath.Join(o.out, file))
	}
	if err == nil && len(images) > 0 {
		_, _ = fmt.Fprintln(progress, "Once loaded, the image is", localName(builds[0].version))
	}
	return err
}
