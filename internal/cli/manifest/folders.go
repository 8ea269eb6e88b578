package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// templateName matches the lower-case names of files from which manifests are rendered.
var templateName = regexp.MustCompile(`\.(ya?ml|json)\.(tmpl|tpl|template|j2|jinja2?|erb|envsubst)$|\.(gotmpl|jsonnet)$`)

// find returns the files of a folder that are to be read, and adds its links to folders to Links.
func (w *walk) find(folder string) (files []*file, _ error) {
	// With a final separator, WalkDir follows a root that is a symbolic link.
	root := filepath.Clean(folder) + string(filepath.Separator)
	// charts has the outermost chart that each folder lies in.
	charts := map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path, isRoot := filepath.Clean(path), path == root
		name, chart := strings.ToLower(entry.Name()), charts[filepath.Dir(path)]
		hidden, template := strings.HasPrefix(name, "."), templateName.MatchString(name) && isFile(path)
		switch {
		case entry.IsDir() && !isRoot && (hidden || !w.Recursive || w.excludes(path)):
			return filepath.SkipDir
		case entry.IsDir():
			if chart == "" && isFile(filepath.Join(path, "Chart.yaml")) {
				chart = path
			}
			charts[path] = chart
		case !hidden && entry.Type() == fs.ModeSymlink && isFolder(path):
			if w.Recursive && !w.excludes(path) {
				w.Links = append(w.Links, path)
			}
		case hidden, !template && name != "kustomization" && !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)), w.excludes(path):
		case !isFile(path):
			return fmt.Errorf("%s is not a file, nor a link to one; remove it, or leave it out", path)
		case len(files) == MaxFiles:
			return fmt.Errorf("%s has more than %d files; name a smaller folder", folder, MaxFiles)
		default:
			files = append(files, &file{path: path, chart: chart, template: template})
		}
		return nil
	})
	return files, err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// dropLinksToReadFolders removes from Links the duplicates, and each link to a folder that was read by another path.
func (w *walk) dropLinksToReadFolders() {
	if len(w.Links) == 0 {
		return
	}
	reached := sets.New[string]()
	for _, f := range w.files {
		// The root is its own parent, which ends the loop.
		for folder := resolved(filepath.Dir(f.path)); !reached.Has(folder); folder = filepath.Dir(folder) {
			reached.Insert(folder)
		}
	}
	w.Links = slices.DeleteFunc(sets.List(sets.New(w.Links...)), func(link string) bool { return reached.Has(resolved(link)) })
}

// resolved returns an absolute path with no symbolic links.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(absolute(path)); err == nil {
		return target
	}
	return absolute(path)
}
