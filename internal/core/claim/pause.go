package claim

import (
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// ChangesWait says at how many names a pause holds a change back.
func ChangesWait(names int) string {
	if names == 1 {
		return "1 change waits"
	}
	return fmt.Sprintf("%d changes wait", names)
}

// Count returns how many names have a cause.
func (r Report) Count(cause v1alpha1.Cause) (names int) {
	for _, v := range r.Verdicts {
		if v.Cause == cause {
			names++
		}
	}
	return names
}
