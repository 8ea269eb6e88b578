package source

// SetLimits lets a test reach each namespace's limits with a few objects.
func (v *Inventory) SetLimits(followers, underscoreNames, names int) {
	v.limiter.max = map[limit]int{followerLimit: followers, underscoreLimit: underscoreNames, nameLimit: names}
}
