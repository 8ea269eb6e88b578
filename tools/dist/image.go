package main

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"errors"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// image has no base: only the programs, certificates and an account to run as.
type image struct {
	v1.Image
	from build
}

// newImages returns one for each build for Linux.
func newImages(builds []build) ([]image, error) {
	var images []image
	for _, b := range builds {
		if b.platform.OS != "linux" {
			continue
		}
		made, err := newImage(b)
		if err != nil {
			return nil, err
		}
		images = append(images, image{made, b})
	}
	return images, nil
}

func newImage(b build) (v1.Image, error) {
	base, err := mutate.ConfigFile(mutate.MediaType(empty.Image, types.OCIManifestSchema1), &v1.ConfigFile{
		OS:           b.platform.OS,
		Architecture: b.platform.Architecture,
		Created:      v1.Time{Time: b.date},
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			// The kubelet can check runAsNonRoot only for a number.
			User:       "65532:65532",
			Entrypoint: []string{"zonesmith"},
			Env:        []string{"PATH=/usr/bin"},
			Labels: map[string]string{
				"org.opencontainers.image.title":    "zonesmith",
				"org.opencontainers.image.licenses": "Apache-2.0",
				"org.opencontainers.image.version":  b.version,
				"org.opencontainers.image.revision": b.revision,
			},
		},
	})
	if err != nil {
		return nil, err
	}
	layer, err := newLayer(b)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(mutate.ConfigMediaType(base, types.OCIConfigJSON), layer)
}

func newLayer(b build) (v1.Layer, error) {
	files := []file{
		{"etc/", 0o755, nil},
		{"etc/group", 0o644, []byte("nonroot:x:65532:\n")},
		{"etc/passwd", 0o644, []byte("nonroot:x:65532:65532::/:/sbin/nologin\n")},
		{"etc/ssl/", 0o755, nil},
		{"etc/ssl/certs/", 0o755, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, certificates()},
		{"licenses/", 0o755, nil},
		{"usr/", 0o755, nil},
		{"usr/bin/", 0o755, nil},
	}
	for _, program := range b.programs {
		program.name = "usr/bin/" + program.name
		files = append(files, program)
	}
	for _, license := range b.licenses {
		license.name = "licenses/" + license.name
		files = append(files, license)
	}
	var content bytes.Buffer
	zipped := gzip.NewWriter(&content)
	if err := errors.Join(writeTar(zipped, b.date, files), zipped.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer))
}

// certificates returns Mozilla's roots, in the version that go.mod pins. It leaves out
// those that are trusted only on conditions, which a PEM file cannot state.
func certificates() []byte {
	var text []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

func newIndex(images []image) v1.ImageIndex {
	index := v1.ImageIndex(empty.Index)
	for _, i := range images {
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: i.Image, Descriptor: v1.Descriptor{Platform: &i.from.platform}})
	}
	return index
}
