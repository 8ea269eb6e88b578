package migrate

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Installation is one ExternalDNS: a Deployment, or what a chart would render.
type Installation struct {
	Name, Namespace string
	Pod             corev1.PodTemplateSpec

	// accountAnnotations are those that a chart gives the service account.
	accountAnnotations map[string]string
	// files has, by path, those that a chart fills from its values.
	files map[string]string
	// unread are the places that have more of its values.
	unread []string
}

// Lookup fills in a ConfigMap, a Secret or a ServiceAccount, and reports whether it has found it.
type Lookup func(namespace, name string, into metav1.Object) bool

// FromFlags returns the installation that has nothing but the flags which are laid over it.
func FromFlags() Installation {
	return Installation{Pod: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: program}}}}}
}

const program = "external-dns"

// RunsIn reports whether a Pod runs ExternalDNS.
func RunsIn(pod corev1.PodSpec) bool { return findContainer(pod) >= 0 }

// findContainer returns the index of the one that runs ExternalDNS, and not a provider beside it.
func findContainer(pod corev1.PodSpec) int {
	return slices.IndexFunc(pod.Containers, func(c corev1.Container) bool {
		words := strings.Join(slices.Concat(c.Command, c.Args), " ")
		ours := strings.Contains(c.Image+c.Name+words, program)
		return !strings.Contains(words, "--webhook-server") && (c.Name == program ||
			strings.Contains(words, "--source") && (ours || strings.Contains(words, "--provider")) ||
			slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == variablePrefix+"SOURCE" }))
	})
}

func (in Installation) container() corev1.Container {
	return in.Pod.Spec.Containers[findContainer(in.Pod.Spec)]
}

var imageVersion = regexp.MustCompile(`:v?0\.(\d+)\.\d`)

// olderThan reports whether the image's tag says that ExternalDNS is from before v0.MINOR.
func (in Installation) olderThan(minor int) bool {
	m := imageVersion.FindStringSubmatch(in.container().Image)
	if m == nil {
		return false
	}
	own, err := strconv.Atoi(m[1])
	return err == nil && own < minor
}

// resolved returns ExternalDNS's container with the values of the ConfigMaps that it refers to in
// their place, and with a variable for each key of the Secrets in envFrom.
func (in Installation) resolved(lookup Lookup) corev1.Container {
	c := in.container()
	own, sources := c.Env, c.EnvFrom
	c.Env, c.EnvFrom = nil, nil
	for _, from := range sources {
		var configMap corev1.ConfigMap
		var secret corev1.Secret
		switch {
		case from.ConfigMapRef != nil && lookup(in.Namespace, from.ConfigMapRef.Name, &configMap):
			for _, key := range slices.Sorted(maps.Keys(configMap.Data)) {
				c.Env = append(c.Env, corev1.EnvVar{Name: from.Prefix + key, Value: configMap.Data[key]})
			}
		case from.SecretRef != nil && lookup(in.Namespace, from.SecretRef.Name, &secret):
			for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
				c.Env = append(c.Env, secretVariable(from.Prefix+key, from.SecretRef.Name, key))
			}
		default:
			c.EnvFrom = append(c.EnvFrom, from)
		}
	}
	for _, v := range own {
		var configMap corev1.ConfigMap
		switch from := cmp.Or(v.ValueFrom, &corev1.EnvVarSource{}); {
		case from.ConfigMapKeyRef != nil && lookup(in.Namespace, from.ConfigMapKeyRef.Name, &configMap):
			v = corev1.EnvVar{Name: v.Name, Value: configMap.Data[from.ConfigMapKeyRef.Key]}
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace" && in.Namespace != "":
			v = corev1.EnvVar{Name: v.Name, Value: in.Namespace}
		}
		c.Env = append(c.Env, v)
	}
	return c
}

func secretKey(name, key string) *corev1.EnvVarSource {
	return &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: key}}
}

func secretVariable(variable, name, key string) corev1.EnvVar {
	return corev1.EnvVar{Name: variable, ValueFrom: secretKey(name, key)}
}

// mountOf returns the innermost of the container's mounts that has a file, and the file's path in its volume.
func (in Installation) mountOf(file string) (mount corev1.VolumeMount, inVolume string, found bool) {
	for _, m := range in.container().VolumeMounts {
		rest, within := strings.CutPrefix(path.Clean(file)+"/", path.Clean(m.MountPath)+"/")
		if within && len(m.MountPath) > len(mount.MountPath) {
			mount, inVolume, found = m, path.Join(m.SubPath, rest), true
		}
	}
	return mount, inVolume, found
}

func (in Installation) volume(name string) corev1.Volume {
	for _, v := range in.Pod.Spec.Volumes {
		if v.Name == name {
			return v
		}
	}
	return corev1.Volume{Name: name}
}

// file returns a file of the container, or the key of the Secret that has it. It is zero if neither is known.
func (in Installation) file(name string, lookup Lookup) Value {
	mount, inVolume, found := in.mountOf(name)
	key := func(items []corev1.KeyToPath) string {
		if i := slices.IndexFunc(items, func(item corev1.KeyToPath) bool { return item.Path == inVolume }); i >= 0 {
			return items[i].Key
		}
		return inVolume
	}
	var configMap corev1.ConfigMap
	switch v := in.volume(mount.Name); {
	case found && v.Secret != nil:
		return Value{From: secretKey(v.Secret.SecretName, key(v.Secret.Items))}
	case found && v.ConfigMap != nil && lookup(in.Namespace, v.ConfigMap.Name, &configMap):
		return Value{Text: configMap.Data[key(v.ConfigMap.Items)]}
	}
	return Value{Text: in.files[path.Clean(name)]}
}
