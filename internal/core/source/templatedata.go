package source

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	template "github.com/DataDog/datadog-agent/pkg/template/text"
)

// templateData is all that a template sees of an object. Its fields are named as in Kubernetes' Go
// types, which is what ExternalDNS's templates see. It has no methods, and only fields that
// survive [Strip], so a template cannot read an empty value in place of a real one.
type templateData struct {
	Kind, Name, Namespace string
	Labels, Annotations   map[string]string
	ObjectMeta            templateMeta
	Spec                  templateSpec
	Status                templateStatus

	kind *Kind
	// object is nil once Spec and Status have been filled from it.
	object Object
}

type templateMeta struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
}

type templateSpec struct {
	Type, ClusterIP, ExternalName string
	ClusterIPs, ExternalIPs       []string
	Selector                      map[string]string
	Ports                         []struct {
		Name, Protocol string
		Port, NodePort int
	}
	IngressClassName   string
	Rules              []struct{ Host string }
	TLS, Servers       []struct{ Hosts []string }
	Hostnames, Hosts   []string
	NodeName, Hostname string
	HostNetwork        bool
}

type templateStatus struct {
	LoadBalancer struct {
		Ingress []struct{ IP, Hostname string }
	}
	Addresses    []struct{ Type, Address string }
	Phase, PodIP string
	PodIPs       []struct{ IP string }
}

func newTemplateData(kind *Kind, obj Object) *templateData {
	return &templateData{
		Kind: kind.Name.Unqualified(), Name: obj.GetName(), Namespace: obj.GetNamespace(), Labels: obj.GetLabels(), Annotations: obj.GetAnnotations(),
		ObjectMeta: templateMeta{obj.GetName(), obj.GetNamespace(), obj.GetLabels(), obj.GetAnnotations()},
		kind:       kind, object: obj,
	}
}

func (d *templateData) fillBody() {
	if d.object == nil {
		return
	}
	body := struct {
		Spec   *templateSpec
		Status *templateStatus
	}{&d.Spec, &d.Status}
	if data, err := json.Marshal(d.object); err == nil {
		_ = json.Unmarshal(data, &body) // A field that has another form in this kind stays empty.
	}
	d.object = nil
}

// checkFields refuses a path, such as .Spec.Type, that a template's data lacks.
func checkFields(path []string) error {
	t := reflect.TypeFor[templateData]()
	for i, name := range path {
		if t.Kind() != reflect.Struct {
			return nil
		}
		field, found := t.FieldByName(name)
		if found && field.IsExported() {
			t = field.Type
			continue
		}
		var choices []string
		for field := range t.Fields() {
			if field.IsExported() {
				choices = append(choices, "."+field.Name)
			}
		}
		return fmt.Errorf("there is no field .%s; choose from %s", strings.Join(path[:i+1], "."), strings.Join(choices, ", "))
	}
	return nil
}

// templateBuiltins are those of text/template that make no text longer.
var templateBuiltins = []string{"and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "len", "index", "slice"}

// wideVerb matches a format that can pad a value to a great length.
var wideVerb = regexp.MustCompile(`%[^a-zA-Z%]*(\*|\d{3})`)

// templateFuncs take their arguments in the order of ExternalDNS's.
var templateFuncs = template.FuncMap{
	"contains":   strings.Contains,
	"trimPrefix": strings.TrimPrefix,
	"trimSuffix": strings.TrimSuffix,
	"trim":       strings.TrimSpace,
	"toLower":    strings.ToLower,
	"isIPv4":     func(text string) bool { return len(parseTargets([]string{text}).v4) > 0 },
	"isIPv6":     func(text string) bool { return len(parseTargets([]string{text}).v6) > 0 },
	"isSource":   func(d *templateData, word string) bool { return d.kind.IsCalled(word) },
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
	"printf": func(format string, args ...any) (string, error) {
		if len(format) > maxTemplateText || wideVerb.MatchString(format) {
			return "", errTooLong
		}
		if text := fmt.Sprintf(format, args...); len(text) <= maxTemplateText {
			return text, nil
		}
		return "", errTooLong
	},
	"fromJson": func(text string) (value any, _ error) {
		if len(text) > maxTemplateText {
			return nil, errTooLong
		}
		_ = json.Unmarshal([]byte(text), &value) // As in ExternalDNS, other text gives nil.
		return value, nil
	},
}
