package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/zonefile"
	"github.com/zonesmith/zonesmith/internal/core/policy"
)

func readZoneFile(path, origin string, stdin io.Reader) (_ zonefile.Zone, err error) {
	file := zonefile.File{Name: "standard input"}
	if origin != "" {
		if file.Origin, err = policy.ParseDomain(origin); err != nil {
			return zonefile.Zone{}, fmt.Errorf("--origin: %w", err)
		}
	}
	in := io.NopCloser(stdin)
	if path != "-" {
		if in, err = os.Open(path); err != nil {
			return zonefile.Zone{}, err
		}
		file.Name = path
		file.Include = func(included string) (string, string, error) { return readIncluded(filepath.Dir(path), included) }
	}
	text, err := manifest.ReadText(file.Name, in)
	if err = errors.Join(err, in.Close()); err != nil {
		return zonefile.Zone{}, err
	}
	file.Text = string(text)
	return zonefile.Read(file)
}

// readIncluded reads only within a folder, since the notes quote lines: a zone file from
// someone else must not put other files in a log.
func readIncluded(folder, path string) (name, text string, err error) {
	const remedy = "copy the file into the zone file's folder, or put its text in its place"
	if absolute, err := filepath.Abs(folder); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(absolute, path); err == nil {
			path = relative
		}
	}
	if !filepath.IsLocal(path) {
		return "", "", errors.New("it lies outside the zone file's folder; " + remedy)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", "", err
	}
	defer func() { err = errors.Join(err, root.Close()) }()

	var pathErr *fs.PathError
	switch info, err := root.Stat(path); {
	case errors.As(err, &pathErr):
		return "", "", fmt.Errorf("%w; %s", pathErr.Err, remedy)
	case err != nil || !info.Mode().IsRegular():
		return "", "", errors.New("it is not a regular file; " + remedy)
	}
	file, err := root.Open(path)
	if err != nil {
		return "", "", err
	}
	name = filepath.Join(folder, path)
	data, err := manifest.ReadText(name, file)
	return name, string(data), errors.Join(err, file.Close())
}
