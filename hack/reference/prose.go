package main

import (
	"regexp"
	"strings"
)

var (
	// A flag would break at its dashes, and Markdown would act on the other signs.
	flagName = regexp.MustCompile(`(^|[ (])(--[a-z][a-z0-9-]*)`)
	markup   = strings.NewReplacer("*", `\*`, "<", `\<`, "$", `\$`, "~", `\~`, `"_`, `"\_`)
	// A comment opens with a name and one of these, or some other verb.
	copula = regexp.MustCompile(`^(is|are|means that|means) `)
	// A reason's comment may name its condition: "ReasonX means, in the condition Y, that".
	inCondition = regexp.MustCompile(`^means, in the condition (\w+), that `)
	verb        = regexp.MustCompile(`^([a-z]+s|may|must|on) `)
)

// prose makes one line of Markdown of a plain text.
func prose(text string) string {
	text = markup.Replace(strings.Join(strings.Fields(text), " "))
	return flagName.ReplaceAllString(text, "$1`$2`")
}

// meaning is prose for a Go comment, without the name that it opens with: "TTL is in
// seconds" gives "In seconds".
func meaning(name, comment string) string {
	comment = strings.Join(strings.Fields(comment), " ")
	first, rest, _ := strings.Cut(comment, " ")
	switch {
	case strings.EqualFold(first, name+","):
		comment = rest
	case first == name && inCondition.MatchString(rest):
		comment = inCondition.ReplaceAllString(rest, "In the condition `$1`: ")
	case strings.EqualFold(first, name) && copula.MatchString(rest):
		comment = copula.ReplaceAllString(rest, "")
	case strings.EqualFold(first, name) && verb.MatchString(rest):
		comment = rest
	}
	return prose(capitalize(comment))
}

// capitalize leaves alone a first word that is an identifier, such as perPod.
func capitalize(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first == "" || first != strings.ToLower(first) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// code sets each word in code type, with commas between them.
func code(words ...string) string {
	if len(words) == 0 || words[0] == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}
