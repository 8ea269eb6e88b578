package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/test/rig"
)

var variable = regexp.MustCompile(`\$\{\w+\}`)

func (s *script) apply(args []string) error {
	for _, file := range s.parse(nil, args, 1, many) {
		manifests := variable.ReplaceAllStringFunc(s.ReadFile(file), func(reference string) string {
			return s.Getenv(strings.Trim(reference, "${}"))
		})
		if err := s.cluster.Apply(s.ctx, []byte(manifests)); err != nil {
			return err
		}
	}
	return nil
}

func (s *script) delete(args []string) error {
	flags := newFlags()
	wait := flags.Bool("wait", true, "")
	var deleted []*unstructured.Unstructured
	for _, arg := range s.parse(flags, args, 1, many) {
		objects, err := s.find(s.reference(arg))
		if s.Check(err); len(objects) == 0 {
			s.Fatalf("there is no %s", arg)
		}
		for _, object := range objects {
			if err := s.cluster.Client.Delete(s.ctx, object, client.GracePeriodSeconds(0)); err != nil {
				return err
			}
		}
		deleted = append(deleted, objects...)
	}
	for _, object := range deleted {
		if *wait {
			s.Check(rig.Eventually(s.ctx, func() error { return s.gone(object) }))
		}
	}
	return nil
}

// gone goes by the UID, since a controller may put another object in its place at once.
func (s *script) gone(object *unstructured.Unstructured) error {
	live := object.DeepCopy()
	err := s.cluster.Client.Get(s.ctx, client.ObjectKeyFromObject(object), live)
	if err == nil && live.GetUID() == object.GetUID() {
		return fmt.Errorf("%s %s is still there", object.GetKind(), object.GetName())
	}
	return client.IgnoreNotFound(err)
}

func (s *script) patch(args []string) error {
	flags := newFlags()
	status := flags.Bool("status", false, "")
	args = s.parse(flags, args, 2, 2)
	// The document marker keeps YAML in braces from being taken for JSON.
	body, err := yaml.ToJSON([]byte("---\n" + args[1]))
	s.Check(err)
	patch, strict := client.RawPatch(types.MergePatchType, body), client.FieldValidation(metav1.FieldValidationStrict)
	if *status {
		return s.cluster.Client.Status().Patch(s.ctx, s.reference(args[0]), patch, strict)
	}
	return s.cluster.Client.Patch(s.ctx, s.reference(args[0]), patch, strict)
}

func (s *script) annotate(args []string) error { return s.setMetadata("annotations", args) }
func (s *script) label(args []string) error    { return s.setMetadata("labels", args) }

func (s *script) setMetadata(field string, args []string) error {
	args = s.parse(nil, args, 2, many)
	values := map[string]*string{}
	for _, arg := range args[1:] {
		if key, value, ok := s.keyValue(arg); ok {
			values[key] = &value
		} else if key, ok := strings.CutSuffix(arg, "-"); ok {
			values[key] = nil
		} else {
			s.Fatalf("%q is neither KEY=VALUE nor KEY-", arg)
		}
	}
	return rig.SetMetadata(s.ctx, s.cluster.Client, s.reference(args[0]), field, values)
}

func (s *script) keyValue(arg string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(arg, "=")
	if strings.HasPrefix(value, `"`) {
		var err error
		value, err = strconv.Unquote(value)
		s.Check(err)
	}
	return key, value, ok
}

func (s *script) address(args []string) error {
	args = s.parse(nil, args, 1, many)
	return s.setAddresses(s.reference("service/"+args[0]), args[1:])
}

func (s *script) setAddresses(service client.Object, addresses []string) error {
	var ingress []corev1.LoadBalancerIngress
	for _, address := range addresses {
		if _, err := netip.ParseAddr(address); err == nil {
			ingress = append(ingress, corev1.LoadBalancerIngress{IP: address})
		} else {
			ingress = append(ingress, corev1.LoadBalancerIngress{Hostname: address})
		}
	}
	list, err := json.Marshal(ingress)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"status": {"loadBalancer": {"ingress": %s}}}`, list)
	return s.cluster.Client.Status().Patch(s.ctx, service, client.RawPatch(types.MergePatchType, patch))
}

func (s *script) service(args []string) error {
	flags := newFlags()
	copies := flags.Int("copies", 0, "")
	args = s.parse(flags, args, 1, many)
	named := s.reference("service/" + args[0])
	var addresses []string
	annotations := map[string]string{}
	for _, arg := range args[1:] {
		if key, value, ok := s.keyValue(arg); ok {
			annotations[key] = value
		} else {
			addresses = append(addresses, arg)
		}
	}

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: named.GetNamespace()}}
	s.Check(client.IgnoreAlreadyExists(s.cluster.Client.Create(s.ctx, namespace)))
	create := func(name string, addresses []string) error {
		service := &corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: name, Annotations: maps.Clone(annotations)},
			Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, Ports: []corev1.ServicePort{{Port: 80}}},
		}
		if err := s.cluster.Client.Create(s.ctx, service); err != nil || len(addresses) == 0 {
			return err
		}
		return s.setAddresses(service, addresses)
	}
	if *copies == 0 {
		return create(named.GetName(), addresses)
	}
	var all errgroup.Group
	all.SetLimit(64)
	for i := range *copies {
		own := addresses
		all.Go(func() error { return create(fmt.Sprintf("%s-%d", named.GetName(), i+1), own) })
		addresses = nextAddresses(addresses)
	}
	return all.Wait()
}

// nextAddresses counts each IP up by one, and keeps host names.
func nextAddresses(addresses []string) []string {
	var next []string
	for _, address := range addresses {
		if ip, err := netip.ParseAddr(address); err == nil {
			address = ip.Next().String()
		}
		next = append(next, address)
	}
	return next
}
