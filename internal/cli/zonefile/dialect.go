package zonefile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// dialect is what a file tells of the program that wrote it.
type dialect struct {
	// domain is that of the SOA, or else of the comments at the top. It may be empty.
	domain record.Name
	// cloudflare files have a TTL that means automatic, and their comments belong to the records.
	cloudflare bool
	// windows files take their default TTL from the SOA.
	windows bool
	// octal says that the three digits of an escape are not decimal, as with Route 53 and Windows.
	octal bool
	// listing is Route 53's JSON, which nobody expects BIND to read.
	listing bool
	// transfer is the output of dig AXFR.
	transfer bool
}

var (
	// domainComment is Cloudflare's and GoDaddy's.
	domainComment  = regexp.MustCompile(`(?m)^;+ *Domain: +(\S+)`)
	windowsComment = regexp.MustCompile(`(?m)^; +Database file .* (?:for (\S+) zone\.|in zone (\S+))\s*$`)
	digComment     = regexp.MustCompile(`(?im)^; <<>> DiG .*\baxfr\b`)
)

// headerBytes is how far into a file the comments at its top are looked for.
const headerBytes = 4096

func detectDialect(text string) (d dialect) {
	top := text[:min(len(text), headerBytes)]
	if m := domainComment.FindStringSubmatch(top); m != nil {
		d.domain = dottedDomain(m[1])
	}
	if m := windowsComment.FindStringSubmatch(top); m != nil {
		d.domain, _ = record.ParseName(m[1] + m[2]) // An invalid name gives the empty one.
		d.windows = true
	}
	d.transfer = digComment.MatchString(top)

	var route53, soaSeen bool
	lines := newLexer(text)
	for range MaxRecords + maxDirectives {
		e, err := lines.next()
		if err != nil || len(e.fields) == 0 {
			break // The reader reports the error.
		}
		h, data, _ := parseHeader(e.fields[1:])
		d.cloudflare = d.cloudflare || strings.Contains(e.comment, cloudflareTagsKey)
		d.windows = d.windows || h.aged
		route53 = route53 || h.class == "AWS" || strings.HasPrefix(e.comment, cli53Prefix)
		if h.typ == record.SOA && len(data) > 0 && !soaSeen {
			soaSeen = true
			d.cloudflare = d.cloudflare || strings.HasSuffix(strings.TrimSuffix(data[0].text, "."), ".ns.cloudflare.com")
			route53 = route53 || strings.Contains(data[0].text, ".awsdns-")
			if !e.indented {
				d.domain = cmp.Or(dottedDomain(e.fields[0].text), d.domain)
			}
		}
	}
	if d.transfer || strings.Contains(top, exportHeader) {
		// The records are in standard form, whichever server they came from.
		return dialect{domain: d.domain, transfer: d.transfer}
	}
	d.octal = route53 || d.windows
	return d
}

// dottedDomain returns the empty name unless the text is a domain with a dot in or after it.
func dottedDomain(text string) record.Name {
	if name, err := record.ParseName(text); err == nil && strings.Contains(text, ".") {
		return name
	}
	return ""
}

var octalEscape = regexp.MustCompile(`\\([0-3][0-7][0-7]|.)`)

// respell returns a field with the decimal escapes of a zone file.
func (d dialect) respell(text string) string {
	if !d.octal || !strings.Contains(text, `\`) {
		return text
	}
	return octalEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 8, 8); err == nil && len(escape) == len(`\000`) {
			return fmt.Sprintf(`\%03d`, code)
		}
		return escape
	})
}

// respellName also reads two forms that no one means as BIND reads them, in any file: Route
// 53's "\052" for a wildcard, and GoDaddy's "_sip._tls.@" for a name below the origin.
func (d dialect) respellName(text string) string {
	if rest, found := strings.CutPrefix(text, `\052`); found && (rest == "" || rest[0] == '.') {
		text = "*" + rest
	}
	if relative, found := strings.CutSuffix(text, ".@"); found && relative != "" {
		text = relative
	}
	return d.respell(text)
}
