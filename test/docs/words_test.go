package docs

import (
	"regexp"
	"testing"
)

// goConstant matches the names of the constants in api/, such as ReasonPaused.
var goConstant = regexp.MustCompile(`\b(Reason|Cause|Condition|Annotation)[A-Z][A-Za-z]+`)

// The generator drops the name that opens a comment only if it knows the words that follow.
func TestTheReferenceNamesNoGoConstant(t *testing.T) {
	for name, page := range files(t, "docs/reference", ".md") {
		for _, constant := range goConstant.FindAllString(page, -1) {
			t.Errorf("%s has the Go name %s; reword its comment in api/, and run `make generate`", name, constant)
		}
	}
}
