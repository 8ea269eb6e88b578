package source

import (
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// aliasChoice is what an alias annotation or property asks for. The zero value leaves the
// choice to the backend.
type aliasChoice struct {
	alias bool
	mode  record.AliasMode
}

// aliasChoices is by the value, in lower case.
var aliasChoices = map[string]aliasChoice{
	"true":  {alias: true},
	"false": {mode: record.AliasNever},
	"a":     {alias: true, mode: record.AliasA},
	"aaaa":  {alias: true, mode: record.AliasAAAA},
}

// readAlias reads the annotation. As in ExternalDNS, "false" there is the same as no annotation.
func (b *builder) readAlias() aliasChoice {
	choice := aliasChoices[strings.ToLower(b.annotations.value(v1alpha1.AnnotationAlias))]
	if !choice.alias {
		b.choice(v1alpha1.AnnotationAlias, "true", "false") // It warns of any other value.
		return aliasChoice{}
	}
	return choice
}

// applyTo changes only a CNAME, and only if it has no choice of its own yet.
func (c aliasChoice) applyTo(s *record.Set) {
	if s.Type == record.CNAME && !s.Alias && s.Settings.Get().AliasMode == "" {
		s.Alias, s.Settings = c.alias, record.Settings{AliasMode: c.mode}.Ref()
	}
}

// with returns the choice of a set that two items make up. An alias for each family is one for both.
func (c aliasChoice) with(other aliasChoice) aliasChoice {
	if c.alias && other.alias && c.mode != other.mode {
		c.mode = ""
	}
	return c
}

// aliasChoice reads the alias property of an item whose target is a host name. ExternalDNS
// lets people write an alias with the type A, AAAA or CNAME.
func (e recordSet) aliasChoice() aliasChoice {
	i := slices.IndexFunc(e.ProviderSpecific, func(p property) bool { return p.Name == "alias" })
	if i < 0 || len(e.Targets) == 0 || !slices.Contains([]record.Type{record.A, record.AAAA, record.CNAME}, record.Type(e.RecordType)) {
		return aliasChoice{}
	}
	if t, _, _ := record.ParseDestination(strings.TrimSpace(e.Targets[0])); t != record.CNAME {
		return aliasChoice{}
	}
	return aliasChoices[strings.ToLower(strings.TrimSpace(e.ProviderSpecific[i].Value))]
}
