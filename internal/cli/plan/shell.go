package plan

import (
	"regexp"
	"strings"
)

var plainPath = regexp.MustCompile(`^[\w./@:+=,-]+$`)

// ShellPath returns a path as it is typed in a command.
func ShellPath(path string) string {
	if plainPath.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
