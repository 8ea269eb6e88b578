package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxListed bounds the paths that one message lists.
const maxListed = 5

// renderFirst refuses kustomize folders, since their files are not what the cluster gets. Rendering
// them here would link kustomize into every replica, which runs this same program.
func (o *planFlags) renderFirst(input *manifest.Input) error {
	first, others := input.Unrendered[0], input.Unrendered[1:]
	command := []string{"kubectl kustomize", plan.ShellPath(first.Folder), "| zonesmith plan"}
	if o.live {
		command = append(command, "--live")
	}
	for _, file := range zoneFiles(input.Objects, first.Folder) {
		command = append(command, "-f", plan.ShellPath(file))
	}
	var listed []string
	for _, k := range others[:min(len(others), maxListed)] {
		listed = append(listed, plan.ShellPath(k.Folder))
	}
	also := ""
	if len(listed) > 0 {
		also = ", and the same for " + strings.Join(listed, ", ")
	}
	if len(others) > len(listed) {
		also += fmt.Sprintf(" and %d more", len(others)-len(listed))
	}
	return fmt.Errorf("%s is a kustomize folder that must be rendered, since %s; run `%s -f -`%s", first.Folder, first.Why, strings.Join(command, " "), also)
}

// zoneFiles returns the files outside a folder that have DNSZones or DNSAccesses.
func zoneFiles(objects []manifest.Object, folder string) (files []string) {
	for _, o := range objects {
		kind := record.Kind(o.Kind)
		if o.GroupVersionKind().Group != v1alpha1.GroupVersion.Group || kind != plan.KindZone && kind != plan.KindAccess {
			continue
		}
		if relative, err := filepath.Rel(folder, o.File()); err != nil || !filepath.IsLocal(relative) {
			files = append(files, o.File())
		}
	}
	// The objects of one file are neighbours.
	return slices.Compact(files)
}
