package record

// Abilities says which sets a backend can store, so that a claim it cannot
// serve is refused before it gets there.
type Abilities struct {
	Types []Type
	// Aliases means that a host name can be the target at the apex.
	Aliases bool
	// AliasesOnlyAtApex means that below the apex a host name is always a CNAME.
	AliasesOnlyAtApex bool
	// PrefersAlias, if set, picks the host names that get an alias unasked.
	PrefersAlias func(target Name) bool
	// Privileges are those that the backend acts on. Settings that need any other
	// never reach it, and so need no consent.
	Privileges []Privilege
	// SetIDs means that several sets of one name and type can stand side by side.
	SetIDs bool
	// Weights means that the backend stores Settings.Weights, and splits its answers by them.
	Weights bool
	// Private means that no other zone can lead to the same records.
	Private bool
	// MaxTargets is the most targets in one set; 0 means no limit of its own.
	MaxTargets int
	// Check, if set, returns why a set cannot be stored for some other reason. It
	// is pure and safe for concurrent use, and the claimant reads its text.
	Check func(Set) error
	// CheckNew is like Check, but spares addresses and CNAMEs that are there
	// already, as when they were taken over from where no marker of ours could stand.
	CheckNew func(Set) error
	// CheckShare is set if the backend stores shares, and loses none when several
	// clusters write at once. It returns why one name can have none.
	CheckShare func(Name) error
}

// StoresAsAlias reports whether the backend makes an alias of a set that is asked for.
func (a Abilities) StoresAsAlias(s Set, atApex bool) bool {
	switch {
	case !a.Aliases, a.AliasesOnlyAtApex && !atApex:
		return false
	case s.Alias || s.Type != CNAME || !s.Live():
		return s.Alias
	}
	return atApex || a.PrefersAlias != nil && s.Settings.Get().AliasMode != AliasNever && a.PrefersAlias(StoredName(s.Targets[0].Value))
}
