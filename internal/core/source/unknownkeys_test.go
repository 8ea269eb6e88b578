package source

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestEveryAnnotationOfTheAPIIsKnown(t *testing.T) {
	files, err := filepath.Glob("../../../api/v1alpha1/*.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := regexp.MustCompile(`Annotation\w+ += Prefix \+ "([^"]+)"`)
	found := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declared.FindAllStringSubmatch(string(text), -1) {
			found++
			if key := v1alpha1.Prefix + match[1]; !checkKey(key).None() {
				t.Errorf("add %s to knownKeys, or its users are told that it is mistyped", key)
			}
		}
	}
	if found < len(knownKeys) {
		t.Errorf("api/ declares %d annotations, and %d are known", found, len(knownKeys))
	}
}

func warningsOf(meta metav1.ObjectMeta) (messages []string) {
	meta.Namespace, meta.Name = "shop", "web"
	svc := &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer}}
	for _, warning := range NewInventory([]record.Kind{KindService}, Options{}).Set(KindService, svc)[0].Warnings {
		messages = append(messages, warning.Message)
	}
	return messages
}

func TestAMistypedKeyGetsOneWarningWithOrWithoutAName(t *testing.T) {
	const alpha = v1alpha1.PrefixExternalDNSAlpha
	for key, remedy := range map[string]string{
		"zonesmith.dev/hostnames":                    `did you mean "zonesmith.dev/hostname"?`,
		"zonesmith.dev/Hostname":                     `did you mean "zonesmith.dev/hostname"?`,
		"zonesmith.dev/host":                         `did you mean "zonesmith.dev/hostname"?`,
		"zonesmith.io/hostname":                      `did you mean "zonesmith.dev/hostname"?`,
		"zonsmith.dev/hostname":                      `did you mean "zonesmith.dev/hostname"?`,
		"dns.zonesmith.dev/hostname":                 `did you mean "zonesmith.dev/hostname"?`,
		"zonesmith.dev.ttl":                          `did you mean "zonesmith.dev/ttl"?`,
		"zonesmith.dev/aws-wieght":                   `did you mean "zonesmith.dev/aws-weight"?`,
		"zonesmith.dev/colour":                       "check its spelling",
		alpha + "targets":                            `did you mean "` + alpha + `target"?`,
		alpha + "view":                               "",
		"zonesmith.dev/cloud":                        "",
		"external-dns.alpha.kubernets.io/hostname":   `did you mean "` + alpha + `hostname"?`,
		alpha + "record-weight":                      "",
		alpha + "ttl":                                "",
		"zonesmith.dev/webhook-anything":             "",
		"example.org/hostname":                       "",
		"service.beta.kubernetes.io/aws-lb-hostname": "",
		"hostname":                                   "",
	} {
		for _, annotations := range []map[string]string{{key: "1"}, {key: "1", v1alpha1.AnnotationHostname: "web.example.com"}} {
			got := warningsOf(metav1.ObjectMeta{Annotations: annotations})
			if remedy == "" && len(got) > 0 || remedy != "" && (len(got) != 1 || !strings.HasSuffix(got[0], remedy)) {
				t.Errorf("%v: got %q, want %q", annotations, got, remedy)
			}
		}
	}
}

func TestAnObjectThatOptsOutGetsNoWarning(t *testing.T) {
	if got := warningsOf(metav1.ObjectMeta{Annotations: map[string]string{"zonesmith.dev/hostnames": "a", v1alpha1.AnnotationSkip: "true"}}); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestAHostnameAmongTheLabelsGetsAWarning(t *testing.T) {
	got := warningsOf(metav1.ObjectMeta{Labels: map[string]string{v1alpha1.AnnotationHostname: "web.example.com"}})
	if want := []string{`the label "zonesmith.dev/hostname" is ignored; move it to metadata.annotations`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
