package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// checkout is the repository, whose root all paths here start from.
func checkout() fs.FS { return os.DirFS("../..") }

// files returns the text of each file with one of the extensions, by its path.
func files(t *testing.T, dir string, extensions ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	err := fs.WalkDir(checkout(), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, path.Ext(name)):
			var data []byte
			data, err = fs.ReadFile(checkout(), name)
			texts[name] = string(data)
		}
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("found no %v in %s (error: %v)", extensions, dir, err)
	}
	return texts
}

// block is fenced code.
type block struct {
	line int
	// info are the words after the fence, the language first.
	info []string
	text string
}

var fence = regexp.MustCompile("^( *)```+(.*)")

// parse takes the blocks out of a page, and leaves empty lines in their place.
func parse(page string) (prose string, blocks []block) {
	lines := strings.Split(page, "\n")
	var open *block
	var indent string
	for i, line := range lines {
		switch match := fence.FindStringSubmatch(line); {
		case match != nil && open == nil:
			open, indent = &block{line: i + 1, info: append(strings.Fields(match[2]), "", "")}, match[1]
		case match != nil:
			blocks, open = append(blocks, *open), nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		default:
			continue
		}
		lines[i] = ""
	}
	return strings.Join(lines, "\n"), blocks
}
