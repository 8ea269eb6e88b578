package manifest

import (
	"fmt"
	"slices"

	yamlnode "go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"
)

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
