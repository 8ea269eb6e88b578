package manifest

import (
	"fmt"
	"slices"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
)

// Path leads to a value within an object. Each step is a key, as a string, or an index, as an int.
type Path []any

func (p Path) with(step any) Path { return append(slices.Clip(p), step) }

// String reads `spec.ports[0].port`, or `metadata.annotations[zonesmith.dev/ttl]`.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		if key, isKey := step.(string); isKey && !strings.ContainsAny(key, "./") {
			fmt.Fprintf(&text, ".%.300s", key)
		} else {
			fmt.Fprintf(&text, "[%.300s]", fmt.Sprint(step))
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// WhereIs returns the file and line of a key. For a key that the text lacks, it returns those
// of the nearest key above it.
func (o Object) WhereIs(path Path) string {
	_, line := o.document.find(slices.Concat(o.path, path))
	return fmt.Sprintf("%s:%d", o.document.file, o.document.line+line-1)
}

// find returns the value at a path or nil, and the line of the last step that it could take.
func (d *document) find(path Path) (_ *yamlnode.Node, line int) {
	if d.tree == nil {
		// Some JSON is not valid YAML. The tree then stays empty, and every key gets the document's first line.
		d.tree = new(yamlnode.Node)
		_ = yamlnode.Unmarshal(d.text, d.tree)
	}
	if len(d.tree.Content) == 0 {
		return nil, 1
	}
	node, line := d.tree.Content[0], 1
	for _, step := range path {
		key, value := child(node, step)
		if value == nil {
			return nil, line
		}
		node, line = value, key.Line
	}
	return node, line
}

// child takes one step. The key of a list's item is the item itself.
func child(node *yamlnode.Node, step any) (key, value *yamlnode.Node) {
	if node.Kind == yamlnode.AliasNode {
		node = node.Alias
	}
	if i, isIndex := step.(int); isIndex && node.Kind == yamlnode.SequenceNode && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	for i := len(node.Content) - 2; i >= 0 && node.Kind == yamlnode.MappingNode; i -= 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}
