package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"sigs.k8s.io/yaml"
)

//go:embed schema.yaml
var valuesSchema []byte

// schema is the part of JSON Schema that Helm 3 and 4 both read. Reading a CRD into it
// drops the rest, such as CEL rules, which the API server checks.
type schema struct {
	Dialect string `json:"$schema,omitempty"`
	Ref     string `json:"$ref,omitempty"`
	// Type is a name, or a list of them.
	Type      json.RawMessage `json:"type,omitempty"`
	Enum      []string        `json:"enum,omitempty"`
	Pattern   string          `json:"pattern,omitempty"`
	Minimum   *int64          `json:"minimum,omitempty"`
	Maximum   *int64          `json:"maximum,omitempty"`
	MinLength *int64          `json:"minLength,omitempty"`
	MaxLength *int64          `json:"maxLength,omitempty"`
	MinItems  *int64          `json:"minItems,omitempty"`
	MaxItems  *int64          `json:"maxItems,omitempty"`
	Items     *schema         `json:"items,omitempty"`
	Default   json.RawMessage `json:"default,omitempty"`

	Required      []string           `json:"required,omitempty"`
	Properties    map[string]*schema `json:"properties,omitempty"`
	PropertyNames *schema            `json:"propertyNames,omitempty"`
	// AdditionalProperties is a schema, or false.
	AdditionalProperties json.RawMessage `json:"additionalProperties,omitempty"`

	Definitions map[string]*schema `json:"definitions,omitempty"`
}

func writeSchema() error {
	var values schema
	if err := yaml.UnmarshalStrict(valuesSchema, &values); err != nil {
		return fmt.Errorf("read schema.yaml: %w", err)
	}
	zone, err := zoneSchema()
	if err != nil {
		return fmt.Errorf("read the CRD of DNSZone: %w", err)
	}
	values.Definitions["zone"] = zone
	values.close()
	text, err := json.MarshalIndent(values, "", "  ")
	if err != nil {
		return err
	}
	return write(chart+"/values.schema.json", text, []byte("\n"))
}

func zoneSchema() (*schema, error) {
	text, err := os.ReadFile("internal/kube/crds/zonesmith.dev_dnszones.yaml")
	if err != nil {
		return nil, err
	}
	var crd struct {
		Spec struct {
			Versions [1]struct {
				Schema struct{ OpenAPIV3Schema schema }
			}
		}
	}
	err = yaml.Unmarshal(text, &crd)
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"], err
}

// close makes a misspelt key an error at any depth. It also excuses a required field
// that has a default, as the API server does.
func (s *schema) close() {
	if s == nil {
		return
	}
	if len(s.Properties) > 0 {
		s.AdditionalProperties = json.RawMessage("false")
		s.Required = slices.DeleteFunc(s.Required, func(name string) bool { return s.Properties[name].Default != nil })
	}
	s.Items.close()
	for _, property := range s.Properties {
		property.close()
	}
	for _, definition := range s.Definitions {
		definition.close()
	}
}
