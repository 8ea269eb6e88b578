package manifest

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxFiles is the most files that are read from one folder.
const MaxFiles = 10_000

// ReadPaths reads files, standard input for "-", and the YAML and JSON files of folders.
// Hidden files and folders within a folder are passed over.
func ReadPaths(paths []string, recursive bool, stdin io.Reader) (all []Object, _ error) {
	for _, path := range paths {
		files := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if files, err = find(path, recursive); err != nil {
				return nil, err
			}
		}
		for _, file := range files {
			objects, err := ReadFileOr(stdin, file)
			if err != nil {
				return nil, err
			}
			all = append(all, objects...)
		}
	}
	return all, nil
}

// ReadFileOr is ReadFile, but reads standard input for "-".
func ReadFileOr(stdin io.Reader, path string) ([]Object, error) {
	if path == "-" {
		return Read("standard input", stdin)
	}
	return ReadFile(path)
}

func find(folder string, recursive bool) (files []string, _ error) {
	// With a final separator, WalkDir follows a root that is a symbolic link.
	root := filepath.Clean(folder) + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := strings.ToLower(entry.Name())
		switch hidden := strings.HasPrefix(name, "."); {
		case entry.IsDir() && (hidden || !recursive):
			return filepath.SkipDir
		case entry.IsDir() || hidden || strings.HasPrefix(name, "kustomization."):
		case len(files) == MaxFiles:
			return fmt.Errorf("%s has more than %d files; name a smaller folder", folder, MaxFiles)
		case slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s has no .yaml, .yml or .json file", folder)
	}
	return files, err
}
