package docs

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	link      = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)|(?m:^\[[^\]]+\]: +(\S+))`)
	codeSpan  = regexp.MustCompile("`[^`]*`")
	heading   = regexp.MustCompile(`(?m)^#+ +(.*?) *$`)
	notInSlug = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

// anchors returns those that GitHub gives a page's headings.
func anchors(page string) (slugs []string) {
	prose, _ := parse(page)
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[slug]++; seen[slug] > 1 {
			slug = fmt.Sprint(slug, "-", seen[slug]-1)
		}
		slugs = append(slugs, slug)
	}
	return slugs
}

// brokenLinks passes over those that lead out of the repository.
func brokenLinks(tree fs.FS, name, page string) (broken []string) {
	prose, _ := parse(page)
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose, ""), -1) {
		target := match[1] + match[2]
		file, anchor, _ := strings.Cut(target, "#")
		if strings.Contains(file, ":") {
			continue
		}
		text, err := page, error(nil)
		if file = path.Join(path.Dir(name), file); !strings.HasPrefix(target, "#") {
			_, err = fs.Stat(tree, file)
			data, _ := fs.ReadFile(tree, file) // A folder has no anchors.
			text = string(data)
		}
		if err != nil || anchor != "" && !slices.Contains(anchors(text), anchor) {
			broken = append(broken, target)
		}
	}
	return broken
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for name, page := range files(t, ".", ".md") {
		for _, target := range brokenLinks(checkout(), name, page) {
			t.Errorf("%s links to %s, which is not there", name, target)
		}
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	tree := fstest.MapFS{"docs/b.md": {Data: []byte("# The `spec.x`\n## Twice\n## Twice\n```sh\n# Comment\n```\n")}}
	page := "# Here\n[1](b.md#the-specx) [2](b.md#twice-1) [3](#here) [4](../docs) [5](https://example.com/x#y) `[6](code)`\n" +
		"[7](c.md) [8](b.md#comment) [`9`](#there)\n\n[10]: d.md\n"
	want := []string{"c.md", "b.md#comment", "#there", "d.md"}
	if got := brokenLinks(tree, "docs/a.md", page); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
