package docs

import (
	"go/scanner"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	firstCell   = regexp.MustCompile(`(?m)^\| ([^|]*) \|`)
	reasonWord  = regexp.MustCompile("`([A-Z]+[a-z][A-Za-z]*)`")
	phrase      = regexp.MustCompile(`\*([^*|\n]+)\*`)
	placeholder = regexp.MustCompile(`"?\b(NAME|DOMAIN|KIND|OBJECT|TYPE|TARGET|ID|N|NAMESPACE|ADDRESS|KEY)\b"?|…`)
)

// reasonsIn returns those in the first column of a page's tables.
func reasonsIn(page string) sets.Set[string] {
	reasons := sets.New[string]()
	for _, cell := range firstCell.FindAllStringSubmatch(page, -1) {
		for _, word := range reasonWord.FindAllStringSubmatch(cell[1], -1) {
			reasons.Insert(word[1])
		}
	}
	return reasons
}

func TestTroubleshootingHasEveryReasonAndNoOther(t *testing.T) {
	pages := files(t, "docs", ".md")
	exist, treated := reasonsIn(pages["docs/reference/reasons.md"]), reasonsIn(pages["docs/guides/troubleshooting.md"])
	if !exist.HasAll("NameTaken", "ZoneReady") {
		t.Fatalf("the reference's reasons were read as %v", sets.List(exist))
	}
	// These say that all is well, or that the causes say more.
	treated.Insert("Published", "RecordsChanged", "ZoneReady", "ServiceSynced", "DNSRecordConfigured", "DNSRecordPending", "DNSRecordFailed")
	if missing := exist.Difference(treated); len(missing) > 0 {
		t.Errorf("docs/guides/troubleshooting.md has no row for %v", sets.List(missing))
	}
	if unknown := treated.Difference(exist); len(unknown) > 0 {
		t.Errorf("docs/guides/troubleshooting.md has rows for %v, which api/ lacks", sets.List(unknown))
	}
}

// literals returns the strings in the program's source.
func literals(t *testing.T) []string {
	all := sets.New[string]()
	sources := files(t, "internal", ".go")
	maps.DeleteFunc(sources, func(name, _ string) bool { return strings.HasSuffix(name, "_test.go") })
	for name, text := range sources {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(name, -1, len(text)), []byte(text), nil, 0)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if value, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
				all.Insert(value)
			}
		}
	}
	return all.UnsortedList()
}

// said reports whether one string has the phrase, with anything for its placeholders.
func said(literals []string, phrase string) bool {
	parts := placeholder.Split(phrase, -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return slices.ContainsFunc(literals, regexp.MustCompile(strings.Join(parts, ".*")).MatchString)
}

// Troubleshooting sets messages, and nothing else, in italics.
func TestTroubleshootingQuotesWhatZonesmithSays(t *testing.T) {
	all := literals(t)
	prose, _ := parse(files(t, "docs", ".md")["docs/guides/troubleshooting.md"])
	phrases := phrase.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose, ""), -1)
	if len(phrases) < 10 || said(all, `hostname "NAME" is in a bad mood`) {
		t.Fatalf("found only %d phrases, or a message that does not exist", len(phrases))
	}
	for _, match := range phrases {
		if !said(all, match[1]) {
			t.Errorf("docs/guides/troubleshooting.md quotes %q, which is not in the source", match[1])
		}
	}
}
