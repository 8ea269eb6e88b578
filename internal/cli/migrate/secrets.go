package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// Secret is a key that the zones or a sidecar refer to, and that the admin is to create.
type Secret struct {
	Name string `json:"name"`
	Key  string `json:"key"`
	// Origin says where ExternalDNS has the value.
	Origin string `json:"origin"`

	value Value
	// namespace is ExternalDNS's.
	namespace  string
	forSidecar bool
}

// Content returns the value that ExternalDNS has, if it can be found.
func (s Secret) Content(lookup Lookup) []byte {
	var secret corev1.Secret
	if ref := s.value.secretKey(); ref != nil && lookup(s.namespace, ref.Name, &secret) {
		return secret.Data[ref.Key]
	}
	return []byte(s.value.Text)
}

func (v Value) secretKey() *corev1.SecretKeySelector {
	if v.From == nil {
		return nil
	}
	return v.From.SecretKeyRef
}

// secret returns the reference to a Secret that is to hold a flag's value.
func (t *translation) secret(flag, name string) v1alpha1.SecretKeyRef {
	var value Value
	if values := t.take(flag, "the Secret "+t.named(name)); values != nil {
		value = values[len(values)-1]
	}
	return t.needSecret(name, "secret", "the value of --"+flag, value)
}

func (t *translation) needSecret(name, key, origin string, value Value) v1alpha1.SecretKeyRef {
	if ref := value.secretKey(); ref != nil {
		origin = fmt.Sprintf("the key %q of ExternalDNS's Secret %s", ref.Key, ref.Name)
	}
	t.Secrets = append(t.Secrets, Secret{Name: t.named(name), Key: key, Origin: origin, value: value, namespace: t.in.Namespace})
	return v1alpha1.SecretKeyRef{SecretRef: v1alpha1.SecretRef{Name: t.named(name)}, Key: key}
}

// copied is a Secret or a ConfigMap that the Pod is to use as it is.
type copied struct{ resource, namespace, name string }

// shellWord matches the names that are safe in a command. The API server allows no others.
var shellWord = regexp.MustCompile(`^[\w.][\w.-]*$`)

// commands returns those that copy to Zonesmith's namespace what ExternalDNS has in the cluster.
func (r *Result) commands(into string) (commands []string) {
	kubectl := func(namespace string) string { return strings.TrimSuffix("kubectl -n "+namespace, " -n ") }
	safe := func(words ...string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return word != "" && !shellWord.MatchString(word) })
	}
	var names []string
	files, incomplete := map[string][]string{}, map[string]bool{}
	for _, s := range r.Secrets {
		ref := s.value.secretKey()
		if names = union(names, []string{s.Name}); ref == nil || !safe(s.namespace, s.Key, ref.Name, ref.Key) {
			incomplete[s.Name] = true
			continue
		}
		files[s.Name] = append(files[s.Name], fmt.Sprintf(`--from-file=%s=<(%s get secret %s -o go-template='{{index .data %q | base64decode}}')`,
			s.Key, kubectl(s.namespace), ref.Name, ref.Key))
	}
	for _, name := range names {
		if !incomplete[name] {
			commands = append(commands, fmt.Sprintf("%s create secret generic %s %s", kubectl(into), name, strings.Join(files[name], " ")))
		}
	}
	for _, c := range r.copies {
		if c.namespace != into && safe(c.namespace, c.name) {
			commands = append(commands, fmt.Sprintf("%s get %s %s -o json | jq '.metadata |= {name}' | %s create -f -", kubectl(c.namespace), c.resource, c.name, kubectl(into)))
		}
	}
	return commands
}
