package migrate

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Sidecar is a container beside Zonesmith.
type Sidecar struct {
	// Name is empty for the webhook.
	Name            string                      `json:"name,omitempty"`
	Image           string                      `json:"image"`
	Command         []string                    `json:"command,omitempty"`
	Args            []string                    `json:"args,omitempty"`
	Env             []corev1.EnvVar             `json:"env,omitempty"`
	EnvFrom         []corev1.EnvFromSource      `json:"envFrom,omitempty"`
	VolumeMounts    []corev1.VolumeMount        `json:"volumeMounts,omitempty"`
	Resources       corev1.ResourceRequirements `json:"resources,omitzero"`
	SecurityContext *corev1.SecurityContext     `json:"securityContext,omitempty"`

	// address is where a webhook listens.
	address string
}

// addSidecars adds the containers that run beside ExternalDNS.
func (t *translation) addSidecars(pod *Pod) {
	spec := t.in.Pod.Spec
	others := slices.Delete(slices.Clone(spec.Containers), findContainer(spec), findContainer(spec)+1)
	for _, c := range spec.InitContainers {
		if c.RestartPolicy != nil {
			others = append(others, c)
		}
	}
	if t.localWebhook != "" {
		others = t.addWebhook(pod, others)
	}
	for _, c := range others {
		pod.Sidecars = append(pod.Sidecars, t.sidecar(pod, c))
		t.step("-o values has the sidecar %s. Remove it if only ExternalDNS needs it", c.Name)
	}
}

// addWebhook takes the provider from among the containers, and returns the rest.
func (t *translation) addWebhook(pod *Pod, others []corev1.Container) []corev1.Container {
	if len(others) == 0 && t.ownProvider != "" {
		others = append(others, t.asWebhook())
	}
	if len(others) == 0 {
		t.step("Run the provider's container beside Zonesmith, and set defaultTTL to the provider's own default")
		return nil
	}
	i := max(0, slices.IndexFunc(others, func(c corev1.Container) bool { return strings.Contains(c.Name+c.Image, "webhook") }))
	if pod.Webhook != nil && slices.ContainsFunc(append(pod.Sidecars, *pod.Webhook), func(s Sidecar) bool { return s.address == t.localWebhook }) {
		t.setWebhookURL(t.placeholder("webhook.url", "give this webhook a port that the other Deployment's does not have"))
	}
	webhook := t.sidecar(pod, others[i])
	if webhook.address = t.localWebhook; pod.Webhook == nil {
		webhook.Name, pod.Webhook = "", &webhook
	} else {
		pod.Sidecars = append(pod.Sidecars, webhook)
	}
	t.step("-o values has the provider's container. Set defaultTTL to the provider's own default")
	return slices.Delete(others, i, i+1)
}

// asWebhook returns ExternalDNS's own container, set to serve its provider as a webhook and do nothing else.
func (t *translation) asWebhook() corev1.Container {
	c := t.in.container()
	c.Name, c.Args = "webhook", []string{"--webhook-server", "--source=empty", "--policy=sync", "--metrics-address=127.0.0.1:8080", "--provider=" + t.ownProvider}
	own := t.in.container().Args
	for i, arg := range own {
		flag, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "--"), "no-"), "=")
		if !strings.HasPrefix(arg, "--") || providerOf(flag) != t.ownProvider && !slices.Contains([]string{"domain-filter", "zone-id-filter"}, flag) {
			continue
		}
		if c.Args = append(c.Args, arg); i+1 < len(own) && !strings.HasPrefix(own[i+1], "--") {
			c.Args = append(c.Args, own[i+1])
		}
	}
	for _, flag := range slices.Sorted(maps.Keys(t.flags.values)) {
		if providerOf(flag) == t.ownProvider {
			t.revise(flag, Translated, "webhook.args")
		}
	}
	if t.ownProvider == "aws-sd" {
		t.revise("provider", Unsupported, "it needs ExternalDNS's own registry for AWS Cloud Map")
	}
	if c.Image == "" {
		c.Image = t.placeholder("webhook.image", "give the values an image.tag")
	}
	return c
}

var (
	// secretName matches the names of variables and flags whose value is taken for a secret.
	secretName  = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|credential|auth|cookie|header|signature|dsn`)
	notVariable = regexp.MustCompile(`\W`)
)

// hasPassword reports whether a text is a URL with a part that may be one.
func hasPassword(text string) bool {
	u, err := url.Parse(text)
	return err != nil && strings.Contains(text, "@") || err == nil && u.Host != "" && (u.User != nil || u.RawQuery != "")
}

// sidecar returns a container with references in place of the values that look like secrets.
func (t *translation) sidecar(pod *Pod, c corev1.Container) Sidecar {
	s := Sidecar{Name: t.named(c.Name), Image: c.Image, EnvFrom: c.EnvFrom, Resources: c.Resources, SecurityContext: c.SecurityContext}
	for _, v := range c.Env {
		s.Env = append(s.Env, t.printable(v, c.Name, secretName.MatchString(v.Name) || hasPassword(v.Value)))
	}
	words := slices.Concat(c.Command, c.Args)
	for i, word := range slices.Clone(words) {
		flag, text, inline := strings.Cut(word, "=")
		if !inline || !strings.HasPrefix(flag, "-") {
			if flag, text = "argument", word; i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=") {
				flag = words[i-1]
			}
		}
		// A script may have a secret anywhere.
		inScript := strings.ContainsAny(text, " \n") && secretName.MatchString(text)
		if text == "" || text == word && strings.HasPrefix(text, "-") || reference.FindString(text) == text || !secretName.MatchString(flag) && !hasPassword(text) && !inScript {
			continue
		}
		name := fmt.Sprintf("%s_%d", strings.ToUpper(notVariable.ReplaceAllString(strings.TrimLeft(flag, "-"), "_")), i)
		s.Env = append(s.Env, t.printable(corev1.EnvVar{Name: name, Value: text}, c.Name, true))
		words[i] = strings.TrimSuffix(word, text) + "$(" + name + ")"
	}
	s.Command, s.Args = words[:len(c.Command)], words[len(c.Command):]
	for _, from := range c.EnvFrom {
		if from.SecretRef != nil {
			t.copy("secret", from.SecretRef.Name)
		} else if from.ConfigMapRef != nil {
			t.copy("configmap", from.ConfigMapRef.Name)
		}
	}
	for _, mount := range c.VolumeMounts {
		s.VolumeMounts = append(s.VolumeMounts, t.addVolume(pod, mount))
	}
	return s
}

// printable returns a variable as it is, or, if its value is secret, with a reference to a Secret of that name.
func (t *translation) printable(v corev1.EnvVar, name string, secret bool) corev1.EnvVar {
	switch from := v.ValueFrom; {
	case from != nil && from.SecretKeyRef != nil:
		t.copy("secret", from.SecretKeyRef.Name)
	case from != nil && from.ConfigMapKeyRef != nil:
		t.copy("configmap", from.ConfigMapKeyRef.Name)
	case secret && v.Value != "" && !reference.MatchString(v.Value):
		ref := t.needSecret(name, v.Name, "the value that ExternalDNS's manifest has in the clear", Value{Text: v.Value})
		t.Secrets[len(t.Secrets)-1].forSidecar = true
		return secretVariable(v.Name, ref.Name, ref.Key)
	}
	return v
}
