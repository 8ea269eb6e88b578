package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying)([.-]\w+)?$`)

// readLicenses gathers the texts that must go wherever the programs go.
func (b *build) readLicenses(ctx context.Context, root string) error {
	ours, err := os.ReadFile(filepath.Join(root, "LICENSE"))
	if err != nil {
		return err
	}
	const format = `{{if .Standard}}Go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	modules, err := b.goTool(ctx, root, append([]string{"list", "-deps", "-f", format}, mainPackages()...)...)
	if err != nil {
		return err
	}
	var theirs []byte
	for _, module := range slices.Compact(slices.Sorted(strings.SplitSeq(modules, "\n"))) {
		name, dir, _ := strings.Cut(module, " ")
		if theirs, err = appendLicenses(theirs, name, dir); err != nil {
			return err
		}
	}
	b.licenses = []file{{"LICENSE", 0o644, ours}, {"THIRD_PARTY_LICENSES", 0o644, theirs}}
	return nil
}

func appendLicenses(texts []byte, module, dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || !licenseName.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		texts = fmt.Appendf(texts, "==== %s: %s\n\n%s\n", module, entry.Name(), text)
	}
	return texts, nil
}
