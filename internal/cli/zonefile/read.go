package zonefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// File is a zone file, or a provider's export.
type File struct {
	// Name is what notes and errors call it.
	Name, Text string
	// Origin is needed only if the file has relative names and does not state its domain.
	Origin record.Name
	// Include returns the name and the text of the file at the path that an $INCLUDE gives.
	Include func(path string) (name, text string, err error)
}

// Zone is what a file holds.
type Zone struct {
	// Domain is empty if neither the file nor the caller says which it is.
	Domain record.Name

	records []*fileRecord
	soa     *dns.SOA
	notes   []Note
	// fromCloudflare says that a CNAME at the apex was flattened.
	fromCloudflare bool
}

// fileRecord is one record, and where it was read.
type fileRecord struct {
	at   position
	name record.Name
	// typ may be any word. An alias is a CNAME with the alias annotation.
	typ record.Type
	ttl ttl
	// value is spelled canonically. It is empty unless the type can be published.
	value       string
	annotations annotations
	// relativeHost is the host name in the value, if that had dots but no final one.
	relativeHost record.Name
	// fault says why the record cannot be published, whatever else the zone holds.
	fault error
}

func (r *fileRecord) String() string {
	if r.typ == record.CNAME && r.annotations.alias() != "" {
		return fmt.Sprintf("%s alias", r.name)
	}
	return fmt.Sprintf("%.300s %.40s", r.name, r.typ)
}

// reader has the state that goes from line to line, and on into included files.
type reader struct {
	file    File
	dialect dialect
	zone    Zone
	notes   notes
	usage   usage
	ttls    ttlState
	// at is the entry that is being read.
	at position
	// firstOrigin is the first origin other than the root.
	firstOrigin record.Name
	soas        int
	// aged are the records that Windows would remove unless their hosts renew them.
	aged []position
}

// scope is the state that an included file inherits, and does not hand back.
type scope struct {
	// origin has its final dot, and is empty if it is not known.
	origin string
	// owner is the name that an indented record takes, unless noOwner says why there is none.
	owner   string
	noOwner error
	// files are those that are being read, the outermost first.
	files []string
}

// errNoOrigin refuses the whole file. Any other error in a record leaves out only that record.
var errNoOrigin = errors.New("a name is relative, and the file has no $ORIGIN; give its domain with --origin")

// Read reads a zone file as BIND does, or the JSON in which Route 53 lists a zone.
func Read(file File) (Zone, error) {
	r := &reader{file: file, ttls: newTTLState(), usage: usage{textBytes: int64(len(file.Text))}}
	var err error
	if text := strings.TrimPrefix(file.Text, byteOrderMark); jsonStart.MatchString(text) {
		err = r.readRoute53(text)
	} else {
		err = r.readZoneFile()
	}
	if err != nil {
		return Zone{}, fmt.Errorf("%s: %w", r.at, err)
	}
	if !slices.ContainsFunc(r.zone.records, func(rec *fileRecord) bool { return rec.fault == nil }) {
		return Zone{}, r.noRecords()
	}
	r.settleTTLs()
	r.settleDomain()
	r.noteRelativeHosts()
	r.zone.notes, r.zone.fromCloudflare = r.notes.list, r.dialect.cloudflare
	return r.zone, nil
}

// noRecords refuses a file of which every line is faulty, with the first fault.
func (r *reader) noRecords() error {
	if len(r.zone.records) > 0 {
		r.notes.leaveOut(r.zone.records[0].fault.Error(), r.zone.records[0])
	}
	if len(r.notes.list) == 0 {
		return errors.New(r.file.Name + " has no records")
	}
	return fmt.Errorf("%s. No record of the file can be read; give a zone file, or Route 53's JSON", sortNotes(r.notes.list)[0])
}

func (r *reader) readZoneFile() error {
	r.dialect = detectDialect(r.file.Text)
	s := scope{noOwner: errors.New("it is indented, and no record before it has a name; give it one")}
	if r.firstOrigin = cmp.Or(r.file.Origin, r.dialect.domain); r.firstOrigin != "" {
		s.origin = r.firstOrigin.FQDN()
	}
	if err := r.readText(r.file.Name, r.file.Text, s); err != nil {
		return err
	}
	if len(r.aged) > 0 {
		r.notes.add(r.aged[0], "Changed the records with an age, %d from this line on: Windows removes them unless their hosts renew them, and a DNSName stays", len(r.aged))
	}
	if r.dialect.transfer && r.soas == 1 {
		r.notes.add(r.at, "Check the end of the file: a complete transfer ends with the SOA, so records may be missing")
	}
	return nil
}

// readText leaves the reader at the line that an error is about.
func (r *reader) readText(name, text string, s scope) error {
	s.files = append(slices.Clone(s.files), name)
	defer r.ttls.endRun()
	for lines := newLexer(text); ; {
		e, err := lines.next()
		if err == nil && len(e.fields) == 0 {
			return nil
		}
		r.at = position{file: name, line: e.line, order: r.at.order + 1}
		switch {
		case err != nil:
		case isDirective(e):
			err = r.readDirective(e, &s)
		default:
			r.usage.records++
			err = r.readRecord(e, &s)
		}
		if err = cmp.Or(err, r.usage.check()); err != nil {
			return err
		}
	}
}

func (r *reader) readRecord(e entry, s *scope) error {
	fields := e.fields
	if !e.indented {
		fields = fields[1:]
	}
	h, data, err := parseHeader(fields)
	if h.typ == "TSIG" {
		r.notes.addRoutine(r.at, "Left out the TSIG line: it signs the transfer, and is no part of the zone")
		return nil
	}
	if !e.indented {
		if s.owner, s.noOwner = r.readOwner(e.fields[0].text, h.typ, s.origin); err == nil && errors.Is(s.noOwner, errNoOrigin) {
			return errNoOrigin
		}
	}
	if err != nil || s.noOwner != nil {
		r.leaveOutLine(e, cmp.Or(err, s.noOwner))
		if err != nil && e.indented {
			// The line may have had a name that the next ones were meant to take.
			s.noOwner = fmt.Errorf("it is indented, and line %d before it cannot be read", e.line)
		}
		return nil
	}
	if h.aged {
		r.aged = append(r.aged, r.at)
	}
	rec, err := r.addRecord(s.owner, h, data, e, s.origin)
	if err == nil {
		r.ttls.joinRun(rec, s.owner)
	}
	return err
}

func (r *reader) leaveOutLine(e entry, why error) {
	line, advice := joinFields(e.fields), ""
	switch _, _, err := parseHeader(e.fields[1:]); {
	case strings.Contains(line, "\u00a0"):
		advice = "; it has a no-break space, which does not part fields"
	case strings.HasPrefix(line, "#"), strings.HasPrefix(line, "//"):
		advice = `; a comment starts with ";"`
	case e.indented && err == nil && len(e.fields) > 2:
		advice = "; if it starts with a name, remove the blanks before that"
	}
	r.notes.add(r.at, "Left out the line %.60q: %v%s", line, why, advice)
}

// addRecord reads the data and the comment of a record, and gives it a TTL.
func (r *reader) addRecord(owner string, h header, data []field, e entry, origin string) (*fileRecord, error) {
	rec := &fileRecord{at: r.at, name: record.StoredName(owner), typ: h.typ}
	switch {
	case e.fault != nil:
		rec.fault = e.fault
	case h.class == "AWS" && h.typ == "ALIAS":
		rec.fault = r.readCLI53Alias(rec, data, origin)
	case h.class != "" && h.class != "IN" && h.class != "CLASS1":
		rec.fault = fmt.Errorf("%s has a record of class %.20s, and only IN can be published", owner, h.class)
	case h.typ == record.SOA:
		if err := r.readSOA(rec, h.ttl, data, origin); err != nil {
			return nil, err
		}
	case slices.Contains(publishable, h.typ):
		rec.fault = r.readValue(rec, data, origin)
		r.noteUnquotedText(rec, data, e)
	}
	if errors.Is(rec.fault, errNoOrigin) {
		return nil, errNoOrigin
	}
	if rec.fault == nil {
		rec.fault = r.readComment(rec, e.comment)
	}
	rec.ttl = r.recordTTL(h.ttl)
	r.keep(rec)
	return rec, nil
}

func (r *reader) keep(rec *fileRecord) {
	r.zone.records = append(r.zone.records, rec)
	r.usage.recordBytes += int64(len(rec.name) + len(rec.value))
}
