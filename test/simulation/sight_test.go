package simulation

import (
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/record"
)

// sight is what a zone transfer shows of one name.
type sight struct {
	// sets are all that there is, markers included.
	sets []record.Set
	// marks are what the markers say, and targets the records that they are about.
	marks   []mark
	targets []target
	// usurped says that there are addresses or a CNAME without a marker.
	usurped bool
	cname   bool
}

type mark struct {
	owner string
	// holder reads "service/shop/a".
	holder string
}

func markOf(owner string, holder record.Object) mark {
	return mark{owner, strings.ToLower(string(holder.Kind)) + "/" + holder.Namespace + "/" + holder.Name}
}

func (m mark) namespace() string { return strings.Split(m.holder, "/")[1] }

func (s sight) empty() bool { return len(s.sets) == 0 }

// subjectOf returns the name that a marker's name is about, and any other name as it is.
func subjectOf(name record.Name) record.Name {
	label, rest := name.Cut()
	if !strings.HasPrefix(label, "_zs-") {
		return name
	}
	return record.Name(strings.Replace(string(rest), "_wildcard", "*", 1))
}

// survey reads a zone's sorted sets.
func survey(sets []record.Set) map[record.Name]sight {
	sights := map[record.Name]sight{}
	for _, set := range sets {
		name := subjectOf(set.Name)
		s := sights[name]
		s.sets = append(s.sets, set)
		sights[name] = s
	}
	for name, s := range sights {
		for _, set := range s.sets {
			if set.Type != record.TXT {
				s.add(set)
			}
		}
		sights[name] = s
	}
	return sights
}

func (s *sight) add(set record.Set) {
	s.cname = s.cname || set.Type == record.CNAME
	marks := s.marksOf(set)
	if len(marks) == 0 {
		s.usurped = true
		return
	}
	s.marks = append(s.marks, marks...)
	for _, value := range set.Values() {
		s.targets = append(s.targets, target{set.Type, value})
	}
}

func (s *sight) marksOf(set record.Set) (marks []mark) {
	if set.Owner.ID != "" {
		return []mark{markOf(set.Owner.ID, set.Owner.Holder)}
	}
	prefix := "_zs-" + strings.ToLower(string(set.Type)) + "."
	i := slices.IndexFunc(s.sets, func(t record.Set) bool { return strings.HasPrefix(string(t.Name), prefix) })
	if i < 0 {
		return nil
	}
	for _, value := range s.sets[i].Values() {
		marks = append(marks, mark{label(value, "external-dns/owner"), label(value, "external-dns/resource")})
	}
	return marks
}

func label(text, key string) string {
	_, rest, _ := strings.Cut(strings.Trim(text, `"`), key+"=")
	value, _, _ := strings.Cut(rest, ",")
	return value
}
