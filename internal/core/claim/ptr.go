package claim

// PTRChoice says whether the addresses of an object's names get PTR records.
type PTRChoice uint8

// The choices.
const (
	// PTRByZone leaves it to the reverse zone's derivePTR.
	PTRByZone PTRChoice = iota
	PTRWanted
	PTRUnwanted
)
