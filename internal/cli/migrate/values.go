package migrate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "sigs.k8s.io/json"
)

// Values are those of a Helm chart. They have no schema, and a key can have several forms.
type Values map[string]any

// ParseValues reads JSON. The values of a chart that has ExternalDNS's as a dependency give those under its name.
func ParseValues(data []byte) (v Values, _ error) {
	if err := kubejson.UnmarshalCaseSensitivePreserveInts(data, &v); err != nil {
		return nil, errors.New("the values are not a map; write each as key: value")
	}
	if inner, nested := v[program].(map[string]any); nested {
		return inner, nil
	}
	return v, nil
}

// AreExternalDNS reports whether values that came with no chart's name have keys that mark them as ExternalDNS's.
func (v Values) AreExternalDNS() bool {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return v.at(key) != nil })
	}
	return has("domainFilters", "txtOwnerId", "txtPrefix") ||
		has("provider") && has("sources", "policy", "registry", "extraArgs", "provider.webhook", "zoneIdFilters")
}

// at takes a path with dots, and returns nil if there is nothing.
func (v Values) at(path string) any {
	found, _, _ := unstructured.NestedFieldNoCopy(v, strings.Split(path, ".")...) // A path through a scalar has nothing.
	return found
}

// texts returns a scalar, or the items of a list, as Helm would print them.
func (v Values) texts(path string) []string { return scalars(v.at(path)) }

func scalars(value any) (texts []string) {
	switch value := value.(type) {
	case nil, map[string]any:
	case []any:
		for _, item := range value {
			texts = append(texts, scalars(item)...)
		}
	default:
		if text := fmt.Sprint(value); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// text returns the first scalar at one of the paths.
func (v Values) text(paths ...string) string {
	for _, path := range paths {
		if texts := v.texts(path); len(texts) > 0 {
			return texts[0]
		}
	}
	return ""
}

// decode fills a Kubernetes type with what is at a path. The error quotes no value.
func decode[T any](v Values, path string, into *T) error {
	data, err := json.Marshal(v.at(path))
	if err != nil || json.Unmarshal(data, into) != nil {
		return fmt.Errorf("%s does not have the form that it has in a Pod; correct it, or render the chart and give the result", path)
	}
	return nil
}

// overlay returns the values with more laid over them, as Helm does it.
func (v Values) overlay(more Values) Values {
	merged := Values{}
	maps.Copy(merged, v)
	for key, value := range more {
		below, isMap := merged[key].(map[string]any)
		if above, alsoMap := value.(map[string]any); isMap && alsoMap {
			value = map[string]any(Values(below).overlay(above))
		}
		merged[key] = value
	}
	return merged
}

var (
	// pathStep is a key, in which a dot is escaped, or the index of a list.
	pathStep = regexp.MustCompile(`\[\d{1,3}\]|(?:\\.|[^.\[\\])+`)
	listText = regexp.MustCompile(`^\{(.*)\}$`)
)

// set does what Helm's --set does with one path and its text.
func (v Values) set(path, text string) {
	var value any = text
	if m := listText.FindStringSubmatch(text); m != nil {
		var items []any
		for item := range strings.SplitSeq(m[1], ",") {
			items = append(items, strings.TrimSpace(item))
		}
		value = items
	}
	setBelow(map[string]any(v), pathStep.FindAllString(strings.TrimPrefix(path, program+"."), maxPathSteps), value)
}

const maxPathSteps = 16

func setBelow(parent any, steps []string, value any) any {
	if len(steps) == 0 {
		return value
	}
	if digits, isIndex := strings.CutPrefix(steps[0], "["); isIndex {
		i, _ := strconv.Atoi(strings.TrimSuffix(digits, "]")) // The pattern has matched a number.
		list, _ := parent.([]any)
		list = append(list, make([]any, max(0, i+1-len(list)))...)
		list[i] = setBelow(list[i], steps[1:], value)
		return list
	}
	entries, isMap := parent.(map[string]any)
	if !isMap {
		entries = map[string]any{}
	}
	key := strings.ReplaceAll(steps[0], `\`, "")
	entries[key] = setBelow(entries[key], steps[1:], value)
	return entries
}
