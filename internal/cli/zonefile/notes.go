package zonefile

import (
	"cmp"
	"fmt"
	"slices"
)

// position is a line of a file.
type position struct {
	file string
	line int
	// order counts the entries of all files, in the order in which they were read.
	order int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

// Note says that a line was left out, or that its meaning changed or is in doubt.
type Note struct {
	// Routine says that nothing is lost, as when the SOA becomes a setting of the DNSZone.
	Routine bool

	at   position
	text string
	// more counts the other records of the line, as of a $GENERATE, that have the same note.
	more int
}

// String starts with the file and the line.
func (n Note) String() string {
	if n.more > 0 {
		return fmt.Sprintf("%s: %s (and %d more of this line's records)", n.at, n.text, n.more)
	}
	return fmt.Sprintf("%s: %s", n.at, n.text)
}

// notes keeps one note of each format for each line.
type notes struct {
	list  []Note
	index map[noteKey]int
}

type noteKey struct {
	at      position
	format  string
	routine bool
}

func (n *notes) add(at position, format string, args ...any) {
	n.put(noteKey{at: at, format: format}, args)
}

func (n *notes) addRoutine(at position, format string, args ...any) {
	n.put(noteKey{at: at, format: format, routine: true}, args)
}

func (n *notes) put(key noteKey, args []any) {
	if i, found := n.index[key]; found {
		n.list[i].more++
		return
	}
	if n.index == nil {
		n.index = map[noteKey]int{}
	}
	n.index[key] = len(n.list)
	n.list = append(n.list, Note{Routine: key.routine, at: key.at, text: fmt.Sprintf(key.format, args...)})
}

func (n *notes) leaveOut(why string, records ...*fileRecord) {
	for _, r := range records {
		n.add(r.at, "Left out %s: %s", r, why)
	}
}

func sortNotes(list []Note) []Note {
	slices.SortStableFunc(list, func(a, b Note) int { return cmp.Compare(a.at.order, b.at.order) })
	return list
}
