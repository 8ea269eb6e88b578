package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/zonesmith/zonesmith/internal/kube/crds"
)

// crd is the part of a CustomResourceDefinition that a page is made from.
type crd struct {
	Spec struct {
		Group, Scope string
		Names        struct{ Kind, Plural string }
		Versions     []struct {
			Name   string
			Schema struct{ OpenAPIV3Schema *schema }
		}
	}
}

type schema struct {
	Type, Description           string
	Properties                  map[string]*schema
	Items, AdditionalProperties *schema
	Required, Enum              []string
	Default                     json.RawMessage
	Minimum, Maximum, MaxItems  json.Number
	IntOrString                 bool                       `json:"x-kubernetes-int-or-string"`
	Rules                       []struct{ Message string } `json:"x-kubernetes-validations"`
}

func kindPages() (pages []*page, _ error) {
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(crds.YAML()))
	for {
		var c crd
		if err := decoder.Decode(&c); errors.Is(err, io.EOF) {
			return pages, nil
		} else if err != nil {
			return nil, fmt.Errorf("read the CRDs: %w", err)
		}
		for _, version := range c.Spec.Versions {
			kind, root := c.Spec.Names.Kind, version.Schema.OpenAPIV3Schema
			about := meaning(kind, root.Description)
			summary, _, _ := strings.Cut(about+" ", ". ")
			p := newPage(strings.ToLower(kind)+".md", kind, summary+".")
			p.paragraph(about)
			p.table([]string{"API version", "Resource", "Scope"}, [][]string{{code(c.Spec.Group + "/" + version.Name), code(c.Spec.Names.Plural), c.Spec.Scope}})
			p.rules(root.messages())
			for _, part := range []string{"spec", "status"} {
				if s := root.Properties[part]; s != nil {
					p.object(part, s)
				}
			}
			pages = append(pages, p)
		}
	}
}

// part is an object that gets a table of its own.
type part struct {
	path string
	*schema
}

// object writes a table of an object's fields, and then those of the larger objects in it.
func (p *page) object(path string, s *schema) {
	var rows [][]string
	var later []part
	rules := s.messages()
	var add func(prefix string, parent *schema)
	add = func(prefix string, parent *schema) {
		for _, name := range parent.fields() {
			field := parent.Properties[name]
			inner, kind := cmp.Or(field.Items, field), field.kind()
			ours := len(inner.Properties) > 0 && inner.kubernetesType() == ""
			// A reference to a Secret, say, is not worth a table.
			small := len(inner.Properties) <= 2 && field.Items == nil && path != "spec.backend"
			if ours && !small {
				later = append(later, part{path + "." + prefix + name, inner})
				kind = fmt.Sprintf("[%s](#%s)", kind, strings.ToLower(strings.ReplaceAll(path+prefix+name, ".", "")))
			}
			rows = append(rows, []string{code(prefix + name), kind, meaning(name, field.Description), field.limits(slices.Contains(parent.Required, name))})
			if !ours || small || field.Items != nil {
				for _, message := range field.messages() {
					rules = append(rules, code(prefix+name)+": "+message)
				}
			}
			if ours && small {
				add(prefix+name+".", field)
			}
		}
	}
	add("", s)

	p.paragraph("## " + path)
	p.table([]string{"Field", "Type", "Meaning", "Values"}, rows)
	p.rules(rules)
	for _, next := range later {
		p.object(next.path, next.schema)
	}
}

func (p *page) rules(messages []string) {
	if len(messages) > 0 {
		p.paragraph("The API server also checks:")
		p.paragraph("- " + strings.Join(messages, "\n- "))
	}
}

func (s *schema) messages() (messages []string) {
	for _, rule := range s.Rules {
		messages = append(messages, prose(rule.Message))
	}
	return messages
}

// fields returns the names of an object's fields, the required ones first.
func (s *schema) fields() []string {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
	return slices.Concat(s.Required, optional)
}

// kubernetesType returns the name of a type that Kubernetes defines and documents, or "" for one of ours.
func (s *schema) kubernetesType() string {
	switch {
	case s.Properties["matchExpressions"] != nil:
		return "LabelSelector"
	case s.Properties["lastTransitionTime"] != nil:
		return "Condition"
	case s.Properties["externalTrafficPolicy"] != nil:
		return "ServiceSpec"
	}
	return ""
}

func (s *schema) kind() string {
	switch {
	case s.IntOrString:
		return "integer or string"
	case s.Items != nil:
		return "list of " + s.Items.kind()
	case s.AdditionalProperties != nil:
		return "map of " + s.AdditionalProperties.kind()
	}
	return cmp.Or(s.kubernetesType(), s.Type)
}

func (s *schema) limits(required bool) string {
	var limits []string
	add := func(applies bool, text string) {
		if applies {
			limits = append(limits, text)
		}
	}
	value := cmp.Or(s.Items, s)
	add(required, "required")
	add(len(value.Enum) > 0, code(value.Enum...))
	// A maximum that only restates the range of an int32 is left out.
	bounded := value.Maximum != "" && value.Maximum != "2147483647"
	add(value.Minimum != "" && bounded, fmt.Sprintf("%s to %s", value.Minimum, value.Maximum))
	add(value.Minimum != "" && !bounded, fmt.Sprintf("at least %s", value.Minimum))
	add(s.MaxItems != "", fmt.Sprintf("up to %s items", s.MaxItems))
	add(s.Default != nil && string(s.Default) != "{}", "default "+code(strings.Trim(string(s.Default), `"`)))
	return strings.Join(limits, "; ")
}
