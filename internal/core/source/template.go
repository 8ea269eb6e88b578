package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// A template runs for every object, so its cost is bounded: it has no loops and no
// calls of templates, and neither it nor any function in it makes a long text.
const (
	maxTemplateText  = 1024
	maxTemplateNames = 10
)

var errTooLong = fmt.Errorf("it makes a text of more than %d bytes", maxTemplateText)

// Template is a zone's nameTemplate.
type Template struct {
	zone, view, text string
	domain           record.Name
	parsed           *template.Template
}

// templateData is all that a template sees of an object.
type templateData struct {
	Kind, Name, Namespace string
	Labels, Annotations   map[string]string
}

// templateFuncs take their arguments in the order of ExternalDNS's.
var templateFuncs = template.FuncMap{
	"contains":   strings.Contains,
	"trimPrefix": strings.TrimPrefix,
	"trimSuffix": strings.TrimSuffix,
	"trim":       strings.TrimSpace,
	"toLower":    strings.ToLower,
	"hasKey": func(m map[string]string, key string) bool {
		_, ok := m[key]
		return ok
	},
	"replace": func(from, to, text string) (string, error) {
		if len(text)+strings.Count(text, from)*(len(to)-len(from)) > maxTemplateText {
			return "", errTooLong
		}
		return strings.ReplaceAll(text, from, to), nil
	},
}

// templateBuiltins are those of text/template that make no text longer.
var templateBuiltins = []string{"and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "len", "index", "slice"}

// ParseTemplate reads the nameTemplate of a zone with this domain. It returns nil
// for a zone that has none.
func ParseTemplate(zone *v1alpha1.DNSZone, domain record.Name) (*Template, error) {
	t := &Template{zone: zone.Name, view: cmp.Or(zone.Spec.View, v1alpha1.DefaultView), text: zone.Spec.NameTemplate, domain: domain}
	if strings.TrimSpace(t.text) == "" {
		return nil, nil
	}
	var err error
	t.parsed, err = template.New("nameTemplate").Option("missingkey=zero").Funcs(templateFuncs).Parse(t.text)
	switch {
	case len(t.text) > maxTemplateText:
		err = fmt.Errorf("it is longer than %d bytes", maxTemplateText)
	case err == nil:
		err = checkTemplate(t.parsed.Root)
	}
	if err != nil {
		return nil, fmt.Errorf("spec.nameTemplate: %w", err)
	}
	return t, nil
}

// checkTemplate refuses whatever has no bound on its cost, and fields that no object has.
func checkTemplate[N parse.Node](nodes ...N) error {
	for _, node := range nodes {
		var err error
		switch n := parse.Node(node).(type) {
		case *parse.ListNode:
			if n != nil {
				err = checkTemplate(n.Nodes...)
			}
		case *parse.ActionNode:
			err = checkTemplate(n.Pipe)
		case *parse.IfNode:
			err = checkTemplate[parse.Node](n.Pipe, n.List, n.ElseList)
		case *parse.WithNode:
			err = checkTemplate[parse.Node](n.Pipe, n.List, n.ElseList)
		case *parse.PipeNode:
			err = checkTemplate(n.Cmds...)
		case *parse.CommandNode:
			err = checkTemplate(n.Args...)
		case *parse.ChainNode:
			err = checkTemplate(n.Node)
		case *parse.IdentifierNode:
			if templateFuncs[n.Ident] == nil && !slices.Contains(templateBuiltins, n.Ident) {
				err = fmt.Errorf("the function %s is not available; write the parts of the name side by side", n.Ident)
			}
		case *parse.FieldNode:
			if !slices.Contains([]string{"Kind", "Name", "Namespace", "Labels", "Annotations"}, n.Ident[0]) {
				err = fmt.Errorf("there is no field .%s; use .Kind, .Name, .Namespace, .Labels or .Annotations", n.Ident[0])
			}
		case *parse.RangeNode, *parse.TemplateNode:
			err = errors.New("range, template and block are not available")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Template) equal(o *Template) bool {
	return t.zone == o.zone && t.view == o.view && t.domain == o.domain && t.text == o.text
}

// boundedText is a template's output.
type boundedText []byte

func (b *boundedText) Write(p []byte) (int, error) {
	if len(*b)+len(p) > maxTemplateText {
		return 0, errTooLong
	}
	*b = append(*b, p...)
	return len(p), nil
}

func (t *Template) names(data templateData) ([]record.Name, error) {
	var output boundedText
	if err := t.parsed.Execute(&output, data); err != nil {
		return nil, err
	}
	var names []record.Name
	for _, text := range split(string(output)) {
		switch name, err := record.ParseName(text); {
		case err != nil:
			return nil, fmt.Errorf("%s is not valid: %w", claim.Quote(text), err)
		case !name.Within(t.domain):
			return nil, fmt.Errorf("%q lies outside %s", name, t.domain)
		case len(names) == maxTemplateNames:
			return nil, fmt.Errorf("it makes more than %d names", maxTemplateNames)
		default:
			names = append(names, name)
		}
	}
	return names, nil
}

// templated returns the names that the zones give an object that asks for none,
// each for the views of the zones that gave it.
func (b *builder) templated(obj metav1.Object) []rawName {
	data := templateData{b.Object.Kind.Unqualified(), obj.GetName(), obj.GetNamespace(), obj.GetLabels(), obj.GetAnnotations()}
	var all []rawName
	places := map[record.Name]int{}
	for _, t := range b.inventory.templates {
		names, err := t.names(data)
		if err != nil {
			b.warn(claim.Problemf(v1alpha1.CauseInvalidTemplate,
				"the nameTemplate of DNSZone %s gives no name: %v; ask for one with %s", t.zone, err, v1alpha1.AnnotationHostname))
		}
		for _, name := range names {
			if i, ok := places[name]; ok {
				all[i].views = append(all[i].views, t.view)
			} else {
				places[name] = len(all)
				all = append(all, rawName{text: string(name), origin: claim.Implied, optional: true, views: []string{t.view}})
			}
		}
	}
	return all
}
