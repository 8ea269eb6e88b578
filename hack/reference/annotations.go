package main

import (
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func annotationsPage(groups []group) *page {
	p := newPage("annotations.md", "Annotations", "The annotations and labels that Zonesmith reads and writes.")
	p.paragraph("Write each key under " + code(v1alpha1.Prefix) + ". Some are also read under other prefixes, and the first one present wins. " +
		"ExternalDNS stands for " + code(v1alpha1.PrefixExternalDNS) + " and then " + code(v1alpha1.PrefixExternalDNSAlpha) + ". " +
		"[Names](../concepts/names.md) and [Sources](sources.md) show them in use.")
	var others [][]string
	for _, g := range groups {
		var rows [][]string
		for _, c := range g.only("Annotation", "Label") {
			key := strings.TrimPrefix(c.value, v1alpha1.Prefix)
			if strings.HasSuffix(key, "-") {
				key += "NAME"
			}
			if sort := listed.FindStringSubmatch(c.name)[1]; g.comment == "" || sort == "Label" {
				others = append(others, []string{code(key), strings.ToLower(sort), meaning(c.name, c.comment)})
			} else {
				rows = append(rows, []string{code(key), meaning(c.name, c.comment), otherPrefixes(c.value)})
			}
		}
		if len(rows) > 0 {
			p.section(g)
			p.table([]string{"Key", "Meaning", "Also read under"}, rows)
		}
	}
	p.paragraph("## On other objects")
	p.table([]string{"Key", "Sort", "Meaning"}, others)
	p.paragraph("Those of Nodes are in [Topology](../guides/topology.md).")
	return p
}

func otherPrefixes(key string) string {
	var others []string
	for _, prefix := range source.Prefixes(key) {
		switch prefix {
		case v1alpha1.Prefix, v1alpha1.PrefixExternalDNSAlpha:
		case v1alpha1.PrefixExternalDNS:
			others = append(others, "ExternalDNS")
		default:
			others = append(others, code(prefix))
		}
	}
	return strings.Join(others, ", ")
}
