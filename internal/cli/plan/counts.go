package plan

import "github.com/zonesmith/zonesmith/api/v1alpha1"

// Counts counts names by their outcome.
type Counts struct {
	Published int `json:"published"`
	Pending   int `json:"pending"`
	Refused   int `json:"refused"`
	Skipped   int `json:"skipped"`
	Unknown   int `json:"unknown,omitempty"`
}

// Add counts one name.
func (c *Counts) Add(outcome v1alpha1.Outcome) {
	switch outcome {
	case v1alpha1.Published:
		c.Published++
	case v1alpha1.Pending:
		c.Pending++
	case v1alpha1.Refused:
		c.Refused++
	case v1alpha1.Skipped:
		c.Skipped++
	default:
		c.Unknown++
	}
}

// Total is how many names have been counted.
func (c Counts) Total() int { return c.Published + c.Pending + c.Refused + c.Skipped + c.Unknown }
