package zonefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// generator is a $GENERATE line: "$GENERATE 1-10/2 host$ [TTL] [CLASS] TYPE 192.0.2.$".
type generator struct {
	start, stop, step int64
	name, data        template
	header            header
}

// generate leaves a faulty line out. Its error refuses the file.
func (r *reader) generate(e entry, origin string) error {
	g, err := parseGenerator(e.fields[1:])
	if err = cmp.Or(e.fault, err); err != nil {
		r.notes.add(r.at, "Left out this $GENERATE: %v", err)
		return nil
	}

	// The limits are checked before anything is made, so that a refusal is quick.
	count := (g.stop-g.start)/g.step + 1
	r.usage.records += count
	r.usage.generatedBytes += count * int64(len(g.name.expand(g.stop))+len(origin)+len(g.data.expand(g.stop)))
	if err := r.usage.check(); err != nil {
		return fmt.Errorf("with this $GENERATE %w", err)
	}

	for n := g.start; n <= g.stop; n += g.step {
		name, err := r.readOwner(g.name.expand(n), g.header.typ, origin)
		if errors.Is(err, errNoOrigin) {
			return err
		}
		data, dataErr := newLexer(g.data.expand(n)).next()
		if err = cmp.Or(err, dataErr); err != nil {
			r.notes.add(r.at, "Left out the record for %d: %v", n, err)
			continue
		}
		rec, err := r.addRecord(name, g.header, data.fields, data, origin)
		if err = cmp.Or(err, r.usage.check()); err != nil {
			return err
		}
		r.ttls.storeAlone(rec)
	}
	return nil
}

var generateRange = regexp.MustCompile(`^(\d{1,10})-(\d{1,10})(?:/(\d{1,10}))?$`)

func parseGenerator(fields []field) (g generator, err error) {
	if len(fields) < 4 {
		return g, errors.New("write it as $GENERATE START-STOP NAME TYPE DATA")
	}
	if m := generateRange.FindStringSubmatch(fields[0].text); m != nil {
		g.start, g.stop, g.step = number(m[1]), number(m[2]), number(cmp.Or(m[3], "1"))
	}
	if g.step == 0 || g.start > g.stop {
		return g, fmt.Errorf("%.40q is not a range such as 1-10 or 0-100/5", fields[0].text)
	}
	var data []field
	if g.header, data, err = parseHeader(fields[2:]); err != nil {
		return g, err
	}
	// BIND wants data of several fields in one pair of quotes, which are no part of it.
	text := joinFields(data)
	if len(data) == 1 && data[0].quoted {
		text = strings.NewReplacer(`\\`, `\\`, `\"`, `"`).Replace(data[0].text)
	}
	if g.name, err = parseTemplate(fields[1].text); err == nil {
		g.data, err = parseTemplate(text)
	}
	return g, err
}

// number reads digits that a pattern has matched, and gives 0 for none.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// template is a name or data of a $GENERATE.
type template []templatePart

// templatePart is a text, or else the counter as in ${offset,width,base}.
type templatePart struct {
	text   string
	offset int64
	width  int
	base   byte
}

var counterFormat = regexp.MustCompile(`^\$\{([-+]?\d{1,10})(?:,(\d{1,2}|1[01]\d|12[0-7])(?:,([doxXnN]))?)?\}`)

func parseTemplate(text string) (t template, _ error) {
	for text != "" {
		part, length := templatePart{base: 'd'}, 1
		switch {
		case text[0] != '$':
			length = fieldLength(text, "$")
			part = templatePart{text: text[:length]}
		case strings.HasPrefix(text, "$$"):
			part, length = templatePart{text: "$"}, 2
		case strings.HasPrefix(text, "${"):
			m := counterFormat.FindStringSubmatch(text)
			if m == nil {
				return nil, fmt.Errorf("%.40q does not start with ${OFFSET,WIDTH,BASE}; the width is up to 127, and the base one of d, o, x, X, n and N", text)
			}
			part, length = templatePart{offset: number(m[1]), width: int(number(m[2])), base: cmp.Or(m[3], "d")[0]}, len(m[0])
		}
		t, text = append(t, part), text[length:]
	}
	return t, nil
}

func (t template) expand(n int64) string {
	var text strings.Builder
	for _, part := range t {
		switch value := n + part.offset; part.base {
		case 0:
			text.WriteString(part.text)
		case 'd':
			fmt.Fprintf(&text, "%0*d", part.width, value)
		case 'n':
			text.WriteString(nibbles(uint32(value), part.width))
		case 'N':
			text.WriteString(strings.ToUpper(nibbles(uint32(value), part.width)))
		default:
			fmt.Fprintf(&text, "%0*"+string(part.base), part.width, uint32(value))
		}
	}
	return text.String()
}

// nibbles spells a number as labels of ip6.arpa: 0x1a is "a.1". The width counts the dots.
func nibbles(n uint32, width int) string {
	text := fmt.Sprintf("%x", n%16)
	for n /= 16; n > 0; n /= 16 {
		text += fmt.Sprintf(".%x", n%16)
	}
	return (text + strings.Repeat(".0", width))[:max(len(text), width)]
}
