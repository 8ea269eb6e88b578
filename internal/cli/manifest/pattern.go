package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Pattern matches a file or a folder, and all that is in the folder.
type Pattern struct{ parts []string }

// ParsePattern reads a name or a path, which may start at any depth. Its parts may have a
// shell's wildcards, and "**" stands for any number of folders.
func ParsePattern(text string) (Pattern, error) {
	if _, err := path.Match(text, ""); err != nil || text == "" {
		return Pattern{}, fmt.Errorf(`%q is no pattern; give a name or a path, as in "charts", "*.values.yaml" or "apps/**/test"`, text)
	}
	return Pattern{splitPath(text)}, nil
}

func splitPath(name string) []string {
	return strings.Split(filepath.ToSlash(filepath.Clean(name)), "/")
}

func (p Pattern) matches(name string) bool {
	names := splitPath(name)
	// matched[i] says that the pattern's parts so far match the first i names.
	matched := slices.Repeat([]bool{true}, len(names)+1)
	for _, part := range p.parts {
		next := make([]bool, len(matched))
		for i := range next {
			if part == "**" {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else if i > 0 && matched[i-1] {
				next[i], _ = path.Match(part, names[i-1]) // ParsePattern has checked the syntax.
			}
		}
		matched = next
	}
	return slices.Contains(matched, true)
}
