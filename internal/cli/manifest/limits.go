package manifest

import (
	"bytes"
	"errors"
	"fmt"

	yamlnode "go.yaml.in/yaml/v3"
)

// The limits on input. Each is checked before the work that it bounds.
const (
	// MaxSize is the most bytes that are read from one file.
	MaxSize = 64 << 20
	// MaxFiles is the most files that are read from one folder.
	MaxFiles = 10_000
	// maxTotalSize, maxDocuments and maxExpansion are for all the files together.
	maxTotalSize = 256 << 20
	// maxDocuments counts the items of Lists too.
	maxDocuments = 250_000
	// maxExpansion is how many bytes YAML aliases may add.
	maxExpansion = 16 << 20
	// maxEntries bounds the lines and list entries of one document. A parser needs some hundred
	// bytes for each, however short it is.
	maxEntries = 1_000_000
	// maxNesting bounds Lists within Lists, each of which is parsed once more.
	maxNesting = 4
)

// limitError says that the input is over a limit. Such input is never passed over.
type limitError struct{ error }

func overLimit(format string, args ...any) error { return limitError{fmt.Errorf(format, args...)} }

func isOverLimit(err error) bool {
	_, over := errors.AsType[limitError](err)
	return over
}

// loader reads files, and counts them against the limits.
type loader struct {
	size, documents, expansion int
}

func (l *loader) countSize(name string, size int) error {
	if l.size += size; l.size > maxTotalSize {
		return overLimit("%s: the files have more than %d MiB in all; give fewer at a time", name, maxTotalSize>>20)
	}
	return nil
}

func (l *loader) countDocuments(where string, n int) error {
	if l.documents += n; l.documents > maxDocuments {
		return overLimit("%s: the input has more than %d objects; give fewer at a time", where, maxDocuments)
	}
	return nil
}

// checkEntries counts the marks that can begin an entry, which takes no parsing.
func checkEntries(d *document) error {
	marks := []string{",", "[", "{"}
	if !d.isJSON {
		marks = append(marks, "\n", "- -", "? ")
	}
	entries := 0
	for _, mark := range marks {
		entries += bytes.Count(d.text, []byte(mark))
	}
	if entries > maxEntries {
		return overLimit("%s: this document has more than %d lines and list entries; split it into several", d.where(), maxEntries)
	}
	return nil
}

// countExpansion adds up what a document's aliases stand for, without expanding them. The
// YAML library limits how many values they add, but not how large those are.
func (l *loader) countExpansion(d *document, root *yamlnode.Node) error {
	const perValue = 8
	anchored := map[*yamlnode.Node]int{}
	var measure func(*yamlnode.Node) int
	measure = func(n *yamlnode.Node) int {
		if l.expansion > maxExpansion {
			return 0 // Stop before the sizes overflow.
		}
		if n.Kind == yamlnode.AliasNode {
			// An anchor precedes its aliases. One that contains itself has no size yet, and the library refuses it.
			l.expansion += anchored[n.Alias]
			return anchored[n.Alias]
		}
		size := perValue + len(n.Value)
		for _, child := range n.Content {
			size += measure(child)
		}
		if n.Anchor != "" {
			anchored[n] = size
		}
		return size
	}
	if measure(root); l.expansion > maxExpansion {
		return overLimit("%s: YAML aliases expand the input by more than %d MiB; use large anchors less often", d.where(), maxExpansion>>20)
	}
	return nil
}
