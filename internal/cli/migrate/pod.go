package migrate

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Pod is what Zonesmith's Pod needs of ExternalDNS's, as values of Zonesmith's chart.
type Pod struct {
	ServiceAccount struct {
		Annotations map[string]string `json:"annotations"`
	} `json:"serviceAccount,omitzero"`
	Labels       map[string]string    `json:"podLabels,omitempty"`
	Annotations  map[string]string    `json:"podAnnotations,omitempty"`
	Env          []corev1.EnvVar      `json:"env,omitempty"`
	Volumes      []corev1.Volume      `json:"volumes,omitempty"`
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`
	Webhook      *Sidecar             `json:"webhook,omitempty"`
	Sidecars     []Sidecar            `json:"sidecars,omitempty"`
}

var (
	// identityKey matches the labels and annotations by which a cloud gives a Pod its identity.
	identityKey = regexp.MustCompile(`^((eks|iam)\.amazonaws\.com/|iam\.gke\.io/|azure\.workload\.identity/|aadpodidbinding$)`)
	// podVariable matches the variables that the clouds' libraries and Go's own read in Zonesmith too.
	podVariable = regexp.MustCompile(`^(AWS_(SHARED_CREDENTIALS_FILE|CONFIG_FILE|PROFILE|ROLE_ARN|WEB_IDENTITY_TOKEN_FILE|STS_REGIONAL_ENDPOINTS|CA_BUNDLE)|` +
		`AZURE_(CLIENT_ID|TENANT_ID|FEDERATED_TOKEN_FILE|AUTHORITY_HOST)|SSL_CERT_(FILE|DIR)|(?i:(HTTPS?|NO)_PROXY))$`)
)

const awsRoleKey = "eks.amazonaws.com/role-arn"

// accountAnnotations returns those of the installation's service account, and whether they are known.
func (t *translation) accountAnnotations() (map[string]string, bool) {
	var account corev1.ServiceAccount
	if name := t.in.Pod.Spec.ServiceAccountName; len(t.in.accountAnnotations) == 0 && name != "" {
		found := t.config.Lookup(t.in.Namespace, name, &account)
		return account.Annotations, found
	}
	return t.in.accountAnnotations, true
}

// carryOver adds the installation's identity and sidecars to the Pod, which may have others' already.
func (t *translation) carryOver(pod *Pod) {
	annotations, known := t.accountAnnotations()
	if t.ambient && !known {
		t.step("The ServiceAccount %s was not read. If it has a cloud's annotations, give its manifest too", t.in.Pod.Spec.ServiceAccountName)
	}
	if first, own := pod.ServiceAccount.Annotations[awsRoleKey], annotations[awsRoleKey]; first != "" && own != "" && own != first {
		t.assumeRole(own, first)
		annotations = nil
	}
	carried := t.addIdentity(&pod.ServiceAccount.Annotations, annotations) +
		t.addIdentity(&pod.Labels, t.in.Pod.Labels) + t.addIdentity(&pod.Annotations, t.in.Pod.Annotations)
	if carried > 0 {
		t.step("-o values has ExternalDNS's workload identity. In the cloud, let the service account %s/zonesmith have it too", t.config.SystemNamespace)
	}
	for _, name := range slices.Sorted(maps.Keys(t.flags.variables)) {
		if podVariable.MatchString(name) {
			t.addVariable(pod, name, t.flags.variables[name])
		}
	}
	t.addSidecars(pod)
	for _, c := range t.in.Pod.Spec.InitContainers {
		if c.RestartPolicy == nil {
			t.step("The init container %s was left out. If Zonesmith or a sidecar needs what it makes, provide that in a volume", c.Name)
		}
	}
}

// assumeRole makes the zones use a role that cannot be the service account's, since that has another.
func (t *translation) assumeRole(role, first string) {
	for _, zone := range t.Zones {
		if b := zone.Spec.Backend.Route53; b != nil && b.CredentialsSecretRef == nil {
			b.RoleARN = cmp.Or(b.RoleARN, role)
			t.step("Zonesmith has one service account. Let the role %s assume %s", first, b.RoleARN)
		}
	}
}

func (t *translation) addIdentity(into *map[string]string, from map[string]string) (added int) {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		switch known, has := (*into)[key]; {
		case !identityKey.MatchString(key):
		case has && known != from[key]:
			t.step("Zonesmith has one %s, which is %s. Give that identity the rights of %s", key, known, from[key])
		default:
			if *into == nil {
				*into = map[string]string{}
			}
			(*into)[key] = from[key]
			added++
		}
	}
	return added
}

// addVariable also adds the volume, if the value is the path of a file in one.
func (t *translation) addVariable(pod *Pod, name string, value Value) {
	v := t.printable(corev1.EnvVar{Name: name, Value: value.Text, ValueFrom: value.From}, "env", hasPassword(value.Text))
	if i := slices.IndexFunc(pod.Env, func(known corev1.EnvVar) bool { return known.Name == name }); i >= 0 {
		if !reflect.DeepEqual(pod.Env[i], v) {
			t.missing("Zonesmith has one %s, which is another Deployment's. Make that serve both, or give these zones credentials of their own", name)
		}
		return
	}
	pod.Env = append(pod.Env, v)
	if mount, _, mounted := t.in.mountOf(value.Text); mounted && path.IsAbs(value.Text) {
		if mount = t.addVolume(pod, mount); !slices.ContainsFunc(pod.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == mount.MountPath }) {
			pod.VolumeMounts = append(pod.VolumeMounts, mount)
		}
	} else if t.in.files[value.Text] != "" {
		t.missing("%s is a file that ExternalDNS's chart makes of its values. Put it in a Secret, and add that to volumes and volumeMounts", name)
	}
}

// addVolume adds the volume of a mount, and returns the mount with the name that it has there.
func (t *translation) addVolume(pod *Pod, mount corev1.VolumeMount) corev1.VolumeMount {
	volume := t.in.volume(mount.Name)
	volume.Name, mount.Name = t.named(mount.Name), t.named(mount.Name)
	if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }) {
		pod.Volumes = append(pod.Volumes, volume)
	}
	if volume.Secret != nil {
		t.copy("secret", volume.Secret.SecretName)
	} else if volume.ConfigMap != nil {
		t.copy("configmap", volume.ConfigMap.Name)
	}
	return mount
}

func (t *translation) copy(resource, name string) {
	t.copies = union(t.copies, []copied{{resource, t.in.Namespace, name}})
}

// useAmbientIdentity says that the zones have no credentials of their own.
func (t *translation) useAmbientIdentity(cloud, field string) {
	t.ambient = true
	t.step("Give Zonesmith the %s identity that ExternalDNS has, or set %s", cloud, field)
}

// setWebhookURL changes where the installation's zones find their provider.
func (t *translation) setWebhookURL(url string) {
	for _, zone := range t.Zones {
		zone.Spec.Backend.Webhook.URL = url
	}
}
