package record

// Spread reports whether the set is of addresses in several availability zones, and so
// can be answered in part.
func (s Set) Spread() bool {
	if s.Type != A && s.Type != AAAA {
		return false
	}
	var first string
	for _, t := range s.Targets {
		if first == "" {
			first = t.AvailabilityZone
		} else if t.AvailabilityZone != "" && t.AvailabilityZone != first {
			return true
		}
	}
	return false
}
