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

// writeTar leaves nothing of this machine in the headers.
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

// shelf is the directory that packages are written to.
type shelf struct {
	dir       string
	names     []string
	checksums strings.Builder
}

func (s *shelf) add(name string, write func(io.Writer) error) error {
	out, err := os.Create(filepath.Join(s.dir, name))
	if err != nil {
		return err
	}
	sum := sha256.New()
	if err := errors.Join(write(io.MultiWriter(out, sum)), out.Close()); err != nil {
		return errors.Join(fmt.Errorf("write %s: %w", name, err), os.Remove(out.Name()))
	}
	s.names = append(s.names, name)
	fmt.Fprintf(&s.checksums, "%x  %s\n", sum.Sum(nil), name)
	return nil
}

// writePackages returns the names of the files that it has written.
func writePackages(dir string, builds []build, images []image) ([]string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	s, prefix := &shelf{dir: dir}, "zonesmith_"+builds[0].version+"_"
	var errs []error
	for _, b := range builds {
		errs = append(errs, s.add(prefix+b.platform.OS+"_"+b.platform.Architecture+".tar.gz", func(w io.Writer) error {
			zipped := gzip.NewWriter(w)
			return errors.Join(writeTar(zipped, b.date, slices.Concat(b.licenses, b.programs)), zipped.Close())
		}))
	}
	for _, i := range images {
		errs = append(errs, s.add(prefix+"image_"+i.from.platform.Architecture+".tar", i.writeLoadable))
	}
	if len(images) > 0 {
		errs = append(errs, s.add(prefix+"image_oci.tar", func(w io.Writer) error { return writeLayout(w, images) }))
	}
	checksums := s.checksums.String()
	errs = append(errs, s.add(prefix+"checksums.txt", func(w io.Writer) error {
		_, err := io.WriteString(w, checksums)
		return err
	}))
	return s.names, errors.Join(errs...)
}
