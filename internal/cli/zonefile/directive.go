package zonefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// isDirective also takes an indented one, which BIND refuses. To leave it out as a faulty
// record would change the meaning of the lines after it.
func isDirective(e entry) bool {
	return !e.fields[0].quoted && strings.HasPrefix(e.fields[0].text, "$")
}

func (r *reader) readDirective(e entry, s *scope) (err error) {
	r.usage.directives++
	word, args := strings.ToUpper(e.fields[0].text), e.fields[1:]
	switch {
	case word == "$GENERATE":
		return r.generate(e, s.origin)
	case e.fault != nil:
		return e.fault
	case word == "$ORIGIN" && len(args) == 1:
		s.origin, err = r.readOrigin(args[0].text, s.origin)
		return err
	case word == "$TTL" && len(args) == 1:
		seconds, valid := parseTTL(args[0].text)
		if !valid {
			return fmt.Errorf("$TTL %.40q is not a TTL; give seconds, or a time such as 1h30m", args[0].text)
		}
		r.ttls.fallback = r.limitTTL(seconds)
		return nil
	case word == "$INCLUDE" && (len(args) == 1 || len(args) == 2):
		return r.include(args, *s)
	case word == "$DATE":
		r.notes.add(r.at, "Left out $DATE: the TTLs are not lowered by the time since then")
		return nil
	}
	return fmt.Errorf("%.60q is not a directive; write $ORIGIN NAME, $TTL TIME, $INCLUDE FILE [ORIGIN] or $GENERATE", joinFields(e.fields))
}

// readOrigin returns the origin that a directive sets, with its final dot.
func (r *reader) readOrigin(text, current string) (string, error) {
	dotless := text != "@" && !isAbsolute(text)
	// BIND could not load the file as it is written: the SOA would not be at the zone's top.
	meantWhole := dotless && (current == "" || r.zone.soa == nil && strings.EqualFold(text+".", current))
	if meantWhole {
		text += "."
		r.notes.add(r.at, "Read the origin as %.300s, though it has no final dot; add it", text)
	}
	origin, err := qualify(text, current)
	if err != nil {
		return "", fmt.Errorf("the origin %.60q: %w", text, err)
	}
	name := record.StoredName(origin)
	if dotless && !meantWhole && r.repeatsDomain(text, current) {
		r.notes.add(r.at, "Check the origin: it has no final dot, so it means %s; add the dot if the name was whole", name)
	}
	r.firstOrigin = cmp.Or(r.firstOrigin, name)
	return origin, nil
}

// repeatsDomain reports whether a relative name ends in the origin or in the zone's domain,
// which is then added once more.
func (r *reader) repeatsDomain(text, origin string) bool {
	name, domain := record.StoredName(text), cmp.Or(r.zone.Domain, r.firstOrigin)
	return origin != "." && (name.Within(record.StoredName(origin)) || domain != "" && name.Within(domain))
}

func (r *reader) include(args []field, s scope) (err error) {
	if r.file.Include == nil {
		return errors.New("$INCLUDE needs the file's folder; give the file by its name, or put the included file's text in its place")
	}
	if len(args) == 2 {
		if s.origin, err = r.readOrigin(args[1].text, s.origin); err != nil {
			return err
		}
	}
	name, text, err := r.file.Include(args[0].text)
	switch {
	case err != nil:
		return fmt.Errorf("$INCLUDE %.200q: %w", args[0].text, err)
	case slices.Contains(s.files, name):
		return fmt.Errorf("%s includes itself; remove this $INCLUDE", name)
	case len(s.files) > maxIncludeDepth:
		return fmt.Errorf("$INCLUDEs are nested more than %d deep; join the files", maxIncludeDepth)
	}
	r.usage.includes++
	r.usage.textBytes += int64(len(text))
	if err := r.usage.check(); err != nil {
		return err
	}
	r.ttls.endRun()
	return r.readText(name, text, s)
}
