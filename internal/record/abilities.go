package record

// Abilities says which sets a backend can store, so that a claim it cannot
// serve is refused before it gets there.
type Abilities struct {
	Types []Type
	// Aliases means that a host name can be the target at the apex.
	Aliases bool
	// SetIDs means that several sets of one name and type can stand side by side.
	SetIDs bool
	// MaxTargets is the most targets in one set; 0 means no limit of its own.
	MaxTargets int
	// Check, if set, returns why a set cannot be stored for some other reason,
	// such as that it would stand in a marker's way. It is pure and safe for
	// concurrent use, and the claimant reads its text.
	Check func(Set) error
}
