package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	template "github.com/DataDog/datadog-agent/pkg/template/text"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A template runs for every object, so its cost is bounded: it calls no templates, its loops
// have few turns in all, and neither it nor any function in it makes a long text.
const (
	maxTemplateText  = 1024
	maxTemplateTurns = 1000
)

var (
	errTooLong      = fmt.Errorf("it makes a text of more than %d bytes", maxTemplateText)
	errTooManyTurns = fmt.Errorf("range takes more than %d turns", maxTemplateTurns)
)

// nameTemplate is a zone's nameTemplate.
type nameTemplate struct {
	parsed *template.Template
	// readsBody says that it uses .Spec or .Status, which take time to fill.
	readsBody bool
}

// parseTemplate returns nil for an empty text.
func parseTemplate(text string) (*nameTemplate, error) {
	if text == "" {
		return nil, nil
	}
	parsed, err := template.New("nameTemplate").Option("missingkey=zero").Funcs(templateFuncs).Parse(text)
	switch {
	case len(text) > maxTemplateText:
		err = fmt.Errorf("it is longer than %d bytes", maxTemplateText)
	case err == nil:
		err = prepareTemplate(true, parsed.Root)
	}
	// One that loops for ever on an empty object would fail for all, and so take every name away.
	if err == nil && errors.Is(parsed.Execute(new(boundedText), &templateData{kind: new(Kind)}), errTooManyTurns) {
		err = errTooManyTurns
	}
	if err != nil {
		return nil, fmt.Errorf("spec.nameTemplate: %w", err)
	}
	return &nameTemplate{parsed, strings.Contains(text, ".Spec") || strings.Contains(text, ".Status")}, nil
}

// turnMark is written at each turn of a loop, so that the output can count them.
const turnMark = "\x00"

// prepareTemplate refuses whatever has no bound on its cost, and fields that no object has. It
// also marks the loops, and passes the object to isSource. AtRoot says that the dot is the object.
func prepareTemplate[N parse.Node](atRoot bool, nodes ...N) error {
	for _, node := range nodes {
		var err error
		switch n := parse.Node(node).(type) {
		case *parse.ListNode:
			if n != nil {
				err = prepareTemplate(atRoot, n.Nodes...)
			}
		case *parse.ActionNode:
			err = prepareTemplate(atRoot, n.Pipe)
		case *parse.IfNode:
			err = prepareTemplate[parse.Node](atRoot, n.Pipe, n.List, n.ElseList)
		case *parse.WithNode:
			err = cmp.Or(prepareTemplate[parse.Node](atRoot, n.Pipe, n.ElseList), prepareTemplate(false, n.List))
		case *parse.RangeNode:
			err = cmp.Or(prepareTemplate[parse.Node](atRoot, n.Pipe, n.ElseList), prepareTemplate(false, n.List))
			n.List.Nodes = slices.Insert(n.List.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText, Text: []byte(turnMark)}))
		case *parse.PipeNode:
			err = prepareTemplate(atRoot, n.Cmds...)
		case *parse.CommandNode:
			if err = prepareTemplate(atRoot, n.Args...); n.Args[0].String() == "isSource" {
				n.Args = slices.Insert(n.Args, 1, parse.Node(&parse.VariableNode{NodeType: parse.NodeVariable, Ident: []string{"$"}}))
			}
		case *parse.ChainNode:
			err = prepareTemplate(atRoot, n.Node)
		case *parse.IdentifierNode:
			if templateFuncs[n.Ident] == nil && !slices.Contains(templateBuiltins, n.Ident) {
				err = fmt.Errorf("the function %s is not available; write the parts of the name side by side", n.Ident)
			}
		case *parse.FieldNode:
			if atRoot {
				err = checkFields(n.Ident)
			}
		case *parse.VariableNode:
			if n.Ident[0] == "$" {
				err = checkFields(n.Ident[1:])
			}
		case *parse.TemplateNode:
			err = errors.New("template and block are not available")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// boundedText is a template's output.
type boundedText struct {
	text  []byte
	turns int
}

func (b *boundedText) Write(p []byte) (int, error) {
	if string(p) == turnMark {
		b.turns++
	} else {
		b.text = append(b.text, p[:min(len(p), maxTemplateText+1)]...)
	}
	switch {
	case b.turns > maxTemplateTurns:
		return 0, errTooManyTurns
	case len(b.text) > maxTemplateText:
		return 0, errTooLong
	}
	return len(p), nil
}

func (t *nameTemplate) names(data *templateData) ([]record.Name, error) {
	var output boundedText
	if err := t.parsed.Execute(&output, data); err != nil {
		return nil, err
	}
	var names []record.Name
	for _, text := range split(string(output.text)) {
		name, err := record.ParseName(text)
		if err != nil {
			return nil, fmt.Errorf("%s is not valid: %w", claim.Quote(text), err)
		}
		names = append(names, name)
	}
	return names, nil
}

// withTemplated adds to an object's own names those that the zones' templates give it.
func (b *builder) withTemplated(obj Object, own []rawName) []rawName {
	return append(own, b.templated(obj, len(own) > 0)...)
}

// templated returns the names that the zones' templates give an object, each for the views of the
// zones that gave it. An object that has names of its own gets only those that are to be combined.
func (b *builder) templated(obj Object, named bool) []rawName {
	readings := b.inventory.readings.templates
	if b.reading.template != nil {
		readings = append(slices.Clip(readings), b.reading)
	}
	var data *templateData
	var all []rawName
	for _, r := range readings {
		if r.template == nil || named && !r.spec.combine {
			continue
		}
		if data == nil {
			data = newTemplateData(b.kind, obj)
		}
		for _, name := range b.namesFrom(r, data) {
			if i := slices.IndexFunc(all, func(raw rawName) bool { return raw.text == string(name) }); i >= 0 {
				all[i].views = append(all[i].views, r.view)
			} else {
				all = append(all, rawName{text: string(name), origin: claim.Implied, optional: true, views: []string{r.view}, replaces: !r.spec.combine})
			}
		}
	}
	return all
}

// namesFrom returns those of a template's names that lie in its zone. Several zones can have one
// template, so the others are worth a warning only if no zone with a template has any of them.
func (b *builder) namesFrom(r *Reading, data *templateData) []record.Name {
	if r.template.readsBody {
		data.fillBody()
	}
	names, err := r.template.names(data)
	if len(names) > 0 && !slices.ContainsFunc(names, func(name record.Name) bool {
		_, found := record.Longest(b.inventory.readings.templated, name)
		return found
	}) {
		err = fmt.Errorf("%q lies outside %s", names[0], r.domain)
	}
	if err != nil {
		b.warn(claim.Problemf(v1alpha1.CauseInvalidTemplate,
			"the nameTemplate of DNSZone %s gives no name: %v; ask for one with %s", r.zone, err, v1alpha1.AnnotationHostname))
	}
	return slices.DeleteFunc(names, func(name record.Name) bool { return !name.Within(r.domain) })
}
