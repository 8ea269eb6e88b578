package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// localName is what a loaded image is called. With localhost in it, the name is never pulled
// from a public registry.
func localName(version string) string { return "localhost/zonesmith:" + version }

// writeLoadable writes what "docker load" and "kind load image-archive" take.
func (i image) writeLoadable(w io.Writer) error {
	tag, err := name.NewTag(localName(i.from.version))
	if err != nil {
		return err
	}
	return tarball.Write(tag, i.Image, w)
}

// writeLayout writes the image for all platforms as an archive of an OCI layout.
func writeLayout(w io.Writer, images []image) (err error) {
	dir, err := os.MkdirTemp("", "zonesmith-layout-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	b := images[0].from
	names := map[string]string{"org.opencontainers.image.ref.name": b.version, "io.containerd.image.name": localName(b.version)}
	if err := path.AppendIndex(newIndex(images), layout.WithAnnotations(names)); err != nil {
		return err
	}

	var files []file
	tree := os.DirFS(dir)
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files = append(files, file{name, 0o644, content})
		return err
	})
	if err != nil {
		return err
	}
	return writeTar(w, b.date, files)
}

// parseDestination guesses neither Docker Hub nor the tag latest.
func parseDestination(text string) (*name.Tag, error) {
	tag, err := name.NewTag(text, name.StrictValidation)
	if err != nil {
		return nil, errors.New("give a registry, a repository and a tag, as in registry.example.com/zonesmith:v1")
	}
	return &tag, nil
}

// push uses the credentials of "docker login" or "podman login". It returns the
// image's name with its digest.
func push(ctx context.Context, to name.Tag, images []image) (string, error) {
	index := newIndex(images)
	if err := remote.WriteIndex(to, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("push to %s; check the name, and that you are logged in to the registry: %w", to, err)
	}
	digest, err := index.Digest()
	return to.String() + "@" + digest.String(), err
}
