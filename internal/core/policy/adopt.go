package policy

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// HasAdoptRule reports whether any rule has adopt: true.
func (z *Zone) HasAdoptRule() bool {
	return slices.ContainsFunc(z.Rules, func(r Rule) bool { return r.adopt })
}

// Adopts reports whether a rule with adopt: true admits a set.
func (z *Zone) Adopts(ns Namespace, set record.Set) bool {
	adopting := Zone{Domain: z.Domain, Rules: slices.DeleteFunc(slices.Clone(z.Rules), func(r Rule) bool { return !r.adopt })}
	_, denial := adopting.Admit(ns, set.Name, []record.Set{set})
	return denial == nil
}
