package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"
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
		// A little of JSON is not YAML. The tree then stays empty, and the first line stands for all.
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

// RepeatedKeys returns the first keys that the object gives twice with different values.
// Labels are left out: charts often repeat them.
func (o Object) RepeatedKeys() (faults []Fault) {
	if !o.document.mayRepeatKeys || o.document.isJSON && !repeatsKey(o.JSON) {
		return nil
	}
	var visit func(Path, *yamlnode.Node)
	visit = func(path Path, node *yamlnode.Node) {
		if node.Kind == yamlnode.SequenceNode {
			for i, item := range node.Content {
				visit(append(path, i), item)
			}
			return
		}
		earlier := map[string]*yamlnode.Node{}
		for pair := range slices.Chunk(node.Content, 2) {
			key, value := pair[0].Value, pair[1]
			if key == "labels" || key == "matchLabels" || key == "selector" || key == "<<" {
				continue
			}
			if first := earlier[key]; first != nil && (first.Kind != yamlnode.ScalarNode || first.Value != value.Value) && len(faults) < maxFaults {
				remedy := "remove one"
				if len(path) == 0 {
					remedy = `remove one, or put "---" between two objects`
				}
				faults = append(faults, Fault{path.with(key), fmt.Sprintf("%s is given twice, and only this one counts; %s", path.with(key), remedy)})
			}
			earlier[key] = value
			visit(append(path, key), value)
		}
	}
	if node, _ := o.document.find(o.path); node != nil {
		visit(nil, node)
	}
	return faults
}

func repeatsKey(data []byte) bool {
	repeated, _ := strictjson.UnmarshalStrict(data, new(any), strictjson.DisallowDuplicateFields) // Fill reports any other fault.
	return len(repeated) > 0
}

// CheckText returns an error if a value of the object had bytes that are not UTF-8. kubectl
// replaces those in silence.
func (o Object) CheckText() error {
	if !bytes.Contains(o.JSON, []byte(replacement)) {
		return nil
	}
	at := bytes.Index(o.document.text, []byte(replacement))
	if at < 0 {
		return nil // The character was written as an escape, so it is meant.
	}
	return o.document.errorAt(1+lineEnds(o.document.text[:at]), notUTF8)
}
