package claim

import (
	"fmt"
)

// ChangesWait says at how many names a pause holds a change back.
func ChangesWait(names int) string {
	if names == 1 {
		return "1 change waits"
	}
	return fmt.Sprintf("%d changes wait", names)
}
