package e2e

import (
	"errors"
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/test/rig"
)

// anyCount is the value of -count when it is not given.
const anyCount = -1

// reference turns an OBJECT argument into an object with only a kind and a name.
func (s *script) reference(arg string) *unstructured.Unstructured {
	parts := strings.Split(arg, "/")
	kind, err := s.cluster.Client.RESTMapper().KindFor(schema.ParseGroupResource(strings.ToLower(parts[0])).WithVersion(""))
	s.Check(err)
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	namespaced, err := s.cluster.Client.IsObjectNamespaced(object)
	s.Check(err)
	switch {
	case namespaced && len(parts) == 3:
		object.SetNamespace(parts[1])
	case namespaced:
		s.Fatalf("%s: want kind/namespace/name", arg)
	case len(parts) != 2:
		s.Fatalf("%s: want kind/name", arg)
	}
	object.SetName(parts[len(parts)-1])
	return object
}

// selects reports whether a reference, which may hold a *, covers an object.
func selects(reference *unstructured.Unstructured, namespace, name string) bool {
	ok, _ := path.Match(reference.GetNamespace()+"/"+reference.GetName(), namespace+"/"+name)
	return ok
}

func (s *script) find(reference *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	if !strings.Contains(reference.GetNamespace()+reference.GetName(), "*") {
		object := reference.DeepCopy()
		if err := s.cluster.Client.Get(s.ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		return []*unstructured.Unstructured{object}, nil
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(reference.GroupVersionKind())
	if err := s.cluster.Client.List(s.ctx, list); err != nil {
		return nil, err
	}
	var found []*unstructured.Unstructured
	for _, object := range list.Items {
		if selects(reference, object.GetNamespace(), object.GetName()) {
			found = append(found, &object)
		}
	}
	return found, nil
}

// parseCounted is parse for the commands that take -count, of which "!" is the
// case zero.
func (s *script) parseCounted(negated bool, args []string, least, most int) (count int, rest []string) {
	flags := newFlags()
	flags.IntVar(&count, "count", anyCount, "")
	rest = s.parse(flags, args, least, most)
	if negated {
		if count != anyCount {
			s.Fatalf(`-count takes no "!"`)
		}
		count = 0
	}
	return count, rest
}

// awaitMatches waits until count of the selected objects pass check, or all do.
// There must be some, so that a mistyped name proves no absence.
func (s *script) awaitMatches(arg string, count int, check func(*unstructured.Unstructured) error) error {
	reference := s.reference(arg)
	return rig.Eventually(s.ctx, func() error {
		objects, err := s.find(reference)
		if err != nil {
			return err
		}
		if len(objects) == 0 {
			return fmt.Errorf("there is no %s", arg)
		}
		var complaints []error
		for _, object := range objects {
			if err := check(object); err != nil {
				complaints = append(complaints, err)
			}
		}
		if count == anyCount {
			return errors.Join(complaints...)
		}
		if matches := len(objects) - len(complaints); matches != count {
			return errors.Join(fmt.Errorf("%d objects match, want %d", matches, count), errors.Join(complaints...))
		}
		return nil
	})
}

func (s *script) condition(negated bool, args []string) error {
	count, args := s.parseCounted(negated, args, 2, 5)
	if negated && len(args) > 2 {
		s.Fatalf(`"! condition" takes only a type: say what the condition is instead`)
	}
	args = append(args, "", "", "")
	want := rig.Condition{Type: args[1], Status: metav1.ConditionStatus(args[2]), Reason: args[3], Message: s.regexp(args[4])}
	return s.awaitMatches(args[0], count, func(object *unstructured.Unstructured) error {
		got, err := want.Check(object)
		if negated && got != nil {
			return nil // one about an earlier generation is not gone either
		}
		return err
	})
}

func (s *script) field(negated bool, args []string) error {
	count, args := s.parseCounted(negated, args, 3, 3)
	template := jsonpath.New("field").AllowMissingKeys(true)
	s.Check(template.Parse(args[1]))
	want := s.regexp(`(?s)^(?:` + args[2] + `)$`)
	return s.awaitMatches(args[0], count, func(object *unstructured.Unstructured) error {
		var value strings.Builder
		if err := template.Execute(&value, object.Object); err != nil {
			return err
		}
		if !want.MatchString(value.String()) {
			return fmt.Errorf("in %s it is %q", object.GetName(), &value)
		}
		return nil
	})
}

func (s *script) object(negated bool, args []string) error {
	count, args := s.parseCounted(negated, args, 1, 1)
	reference := s.reference(args[0])
	return rig.Eventually(s.ctx, func() error {
		objects, err := s.find(reference)
		if err == nil && !enough(len(objects), count) {
			err = fmt.Errorf("there are %d of %s", len(objects), args[0])
		}
		return err
	})
}

func (s *script) event(negated bool, args []string) error {
	count, args := s.parseCounted(negated, args, 2, 3)
	args = append(args, "")
	reference, reason, message := s.reference(args[0]), args[1], s.regexp(args[2])
	return rig.Eventually(s.ctx, func() error {
		var events corev1.EventList
		if err := s.cluster.Client.List(s.ctx, &events); err != nil {
			return err
		}
		var matches int
		var seen []string
		for _, event := range events.Items {
			about := event.InvolvedObject
			if about.Kind != reference.GetKind() || !selects(reference, about.Namespace, about.Name) {
				continue
			}
			seen = append(seen, fmt.Sprintf("%s %q", event.Reason, event.Message))
			if event.Reason == reason && message.MatchString(event.Message) {
				matches += occurrences(event)
			}
		}
		if !enough(matches, count) {
			return fmt.Errorf("%d Events match, among:\n%s", matches, strings.Join(seen, "\n"))
		}
		return nil
	})
}

// occurrences undoes the merging of repeated Events, in either API's manner.
func occurrences(event corev1.Event) int {
	if event.Series != nil {
		return int(event.Series.Count)
	}
	return max(1, int(event.Count))
}

func enough(got, count int) bool {
	return got == count || count == anyCount && got > 0
}
