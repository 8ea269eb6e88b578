package main

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// file is an entry of an archive. A directory's name ends in a slash.
type file struct {
	name    string
	mode    int64
	content []byte
}

// writeTar puts no owner and no time of the build in the headers, so that archives are reproducible.
func writeTar(w io.Writer, date time.Time, files []file) error {
	archive := tar.NewWriter(w)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.content)), ModTime: date}); err != nil {
			return err
		}
		if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	return archive.Close()
}

// outputDir is the directory that packages are written to, with the checksums of those written so far.
type outputDir struct {
	dir       string
	names     []string
	checksums strings.Builder
}

func (d *outputDir) add(name string, write func(io.Writer) error) error {
	out, err := os.Create(filepath.Join(d.dir, name))
	if err != nil {
		return err
	}
	sum := sha256.New()
	if err := errors.Join(write(io.MultiWriter(out, sum)), out.Close()); err != nil {
		return errors.Join(fmt.Errorf("write %s: %w", name, err), os.Remove(out.Name()))
	}
	d.names = append(d.names, name)
	fmt.Fprintf(&d.checksums, "%x  %s\n", sum.Sum(nil), name)
	return nil
}

// writePackages returns the names of the files that it has written.
func writePackages(dir string, builds []build, images []image) ([]string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	d, prefix := &outputDir{dir: dir}, "zonesmith_"+builds[0].version+"_"
	var errs []error
	for _, b := range builds {
		errs = append(errs, d.add(prefix+b.platform.OS+"_"+b.platform.Architecture+".tar.gz", func(w io.Writer) error {
			zipped := gzip.NewWriter(w)
			return errors.Join(writeTar(zipped, b.date, slices.Concat(b.licenses, b.programs)), zipped.Close())
		}))
	}
	for _, i := range images {
		errs = append(errs, d.add(prefix+"image_"+i.from.platform.Architecture+".tar", i.writeLoadable))
	}
	if len(images) > 0 {
		errs = append(errs, d.add(prefix+"image_oci.tar", func(w io.Writer) error { return writeLayout(w, images) }))
	}
	checksums := d.checksums.String()
	errs = append(errs, d.add(prefix+"checksums.txt", func(w io.Writer) error {
		_, err := io.WriteString(w, checksums)
		return err
	}))
	return d.names, errors.Join(errs...)
}
