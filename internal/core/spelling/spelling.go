// Package spelling finds the word that a mistyped one was meant to be.
package spelling

import "strings"

// Nearest returns the word that is most like the typed one, or "" if none is near enough to
// suggest. Letter case does not count. Of two words that are as near, the first wins.
func Nearest(typed string, words []string) (nearest string) {
	typed = strings.ToLower(typed)
	// One slip is allowed in a short word, and up to three in a long one.
	least := min(1+len(typed)/5, 3) + 1
	for _, word := range words {
		if len(typed) > len(word)+least {
			continue // The typed word may be huge.
		}
		if d := Distance(typed, strings.ToLower(word)); d < least {
			nearest, least = word, d
		}
	}
	if nearest != "" || len(typed) < len("host") {
		return nearest
	}
	// A word may have been cut short, as "host" for "hostname".
	for _, word := range words {
		if strings.HasPrefix(strings.ToLower(word), typed) {
			return word
		}
	}
	return ""
}

// Distance returns how many slips turn one word into the other. A slip adds, drops or
// changes a byte, or swaps two neighbours.
func Distance(a, b string) int {
	// Each row has the distances from one prefix of a to every prefix of b.
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(previous[j+1], row[j], previous[j]) + 1
			if a[i] == b[j] {
				row[j+1] = previous[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
