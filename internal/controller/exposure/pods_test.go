package exposure

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func TestMembers(t *testing.T) {
	set := func(name, app string, start, replicas int32) appsv1.StatefulSet {
		s := appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: &replicas, Ordinals: &appsv1.StatefulSetOrdinals{Start: start}}}
		s.Name, s.Spec.Template.Labels = name, labels.Set{"app": app}
		return s
	}
	for _, c := range []struct {
		rule string
		sets []appsv1.StatefulSet
		pods string
		want string
	}{
		{"pods that should exist count", []appsv1.StatefulSet{set("db", "db", 5, 2), set("web", "web", 0, 1)}, "db-5", "db [5 6]"},
		{"pods that still exist count", []appsv1.StatefulSet{set("db", "db", 0, 1)}, "db-10 db-2", "db [0 2 10]"},
		{"orphaned pods count", nil, "my-db-0 stray", "my-db [0]"},
		{"an empty StatefulSet is no rival", []appsv1.StatefulSet{set("a", "db", 0, 0), set("db", "db", 0, 1)}, "", "db [0]"},
		{"two StatefulSets are refused", []appsv1.StatefulSet{set("db", "db", 0, 1)}, "arbiter-0", "both arbiter and db"},
	} {
		var pods []metav1.PartialObjectMetadata
		for name := range strings.FieldsSeq(c.pods) {
			pods = append(pods, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Labels: labels.Set{appsv1.StatefulSetPodNameLabel: name}}})
		}
		name, ordinals, err := members(labels.SelectorFromSet(labels.Set{"app": "db"}), c.sets, pods)
		if got := fmt.Sprintln(name, ordinals, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.rule, got, c.want)
		}
	}
}
