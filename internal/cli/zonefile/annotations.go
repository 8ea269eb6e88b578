package zonefile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// annotations say what a provider keeps beside a set's records.
type annotations map[string]string

const (
	awsPrefix        = v1alpha1.Prefix + "aws-"
	cloudflarePrefix = v1alpha1.Prefix + "cloudflare-"
)

func (a annotations) alias() string { return a[v1alpha1.AnnotationAlias] }

// set passes over an empty value.
func (a *annotations) set(key, value string) {
	if value == "" {
		return
	}
	if *a == nil {
		*a = annotations{}
	}
	(*a)[key] = value
}

func (a annotations) hasPrefix(prefix string) bool {
	for key := range a {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// String is the form that an export has in its comments: key="value", sorted by key.
func (a annotations) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(a)) {
		pairs = append(pairs, key+"="+strconv.QuoteToASCII(a[key]))
	}
	return strings.Join(pairs, " ")
}

// exportedPair matches only annotations that describe records, so that a file cannot bring
// others, such as shared, which opens a name to other objects.
var exportedPair = regexp.MustCompile(`(?:^| )(` + regexp.QuoteMeta(v1alpha1.Prefix) +
	`(?:alias|set-identifier|(?:aws|azure|cloudflare|webhook)-[\w.-]{0,50}[[:alnum:]]))=("(?:[^"\\]|\\.)*")`)

// readComment gives a record the annotations that its comment stands for.
func (r *reader) readComment(rec *fileRecord, comment string) error {
	switch {
	case comment == "" || rec.value == "":
		return nil
	case strings.HasPrefix(comment, cli53Prefix):
		return readCLI53Comment(rec, comment)
	case !strings.Contains(comment, v1alpha1.Prefix) || !exportedPair.MatchString(comment):
		if r.dialect.cloudflare || strings.Contains(comment, cloudflareTagsKey) {
			r.readCloudflareComment(rec, comment)
		}
		return nil
	}
	for _, m := range exportedPair.FindAllStringSubmatch(comment, -1) {
		value, err := strconv.Unquote(m[2])
		if err != nil {
			return fmt.Errorf("the value of %s in its comment has a faulty escape", m[1])
		}
		rec.annotations.set(m[1], value)
	}
	return nil
}

// annotationsOf returns those that ask for a stored set's settings.
func annotationsOf(s record.Set, domain record.Name) (a annotations) {
	settings := s.Settings.Get()
	toggles := map[record.Toggle]string{record.On: "true", record.Off: "false"}
	a.set(v1alpha1.AnnotationSetIdentifier, s.ID)
	if s.Alias {
		a.setAlias(s.Type, settings.AliasZone, toggles[settings.EvaluateTargetHealth])
		a.dropOwnZone(s.Targets[0].Value, domain)
	}
	a.set(v1alpha1.AnnotationAWSHealthCheckID, settings.Routing.HealthCheckID)
	source.RoutingAnnotations(settings.Routing, a.set)
	a.set(v1alpha1.AnnotationCloudflareProxied, toggles[settings.Proxied])
	a.set(v1alpha1.AnnotationCloudflareRecordComment, settings.Comment)
	a.set(v1alpha1.AnnotationCloudflareTags, strings.Join(settings.Tags.Items(), ","))
	a.set(v1alpha1.AnnotationCloudflareCustomHostname, strings.Join(settings.CustomHostnames.Items(), ","))
	a.set(v1alpha1.AnnotationCloudflareRegionKey, settings.RegionKey)
	var tags []string
	for key, value := range settings.Metadata.Map() {
		tags = append(tags, key+"="+value)
	}
	slices.Sort(tags)
	a.set(v1alpha1.AnnotationAzureTags, strings.Join(tags, ","))
	for name, value := range settings.Properties.Map() {
		if key := v1alpha1.AnnotationPrefixWebhook + strings.TrimPrefix(name, "webhook/"); exportedPair.FindString(key+`=""`) == key+`=""` {
			a.set(key, value)
		}
	}
	return a
}

// setAlias takes the type that the alias answers with, or CNAME for both address families.
func (a *annotations) setAlias(typ record.Type, hostedZone, evaluateHealth string) {
	if typ == record.CNAME {
		typ = "true"
	}
	a.set(v1alpha1.AnnotationAlias, string(typ))
	a.set(v1alpha1.AnnotationAWSTargetHostedZone, hostedZone)
	a.set(v1alpha1.AnnotationAWSEvaluateTargetHealth, evaluateHealth)
}

// dropOwnZone lets an alias into its own zone follow that zone to a new ID.
func (a annotations) dropOwnZone(target string, domain record.Name) {
	if domain != "" && record.StoredName(target).Within(domain) {
		delete(a, v1alpha1.AnnotationAWSTargetHostedZone)
	}
}

// annotationReader has the controller's own code read annotations.
type annotationReader struct{ inventory *source.Inventory }

func newAnnotationReader() annotationReader {
	inventory := source.NewInventory([]record.Kind{source.KindDNSName}, source.Options{})
	for _, kind := range source.Kinds() {
		inventory.List(kind.Name, nil)
	}
	return annotationReader{inventory}
}

// apply returns a set with the settings that annotations ask for, or the controller's objection.
func (r annotationReader) apply(a annotations, s record.Set) (record.Set, error) {
	if len(a) == 0 {
		return s, nil
	}
	obj := &v1alpha1.DNSName{
		ObjectMeta: metav1.ObjectMeta{Namespace: "import", Name: "import", Annotations: maps.Clone(a)},
		Spec: v1alpha1.DNSNameSpec{
			Hostnames: []string{string(s.Name)},
			Records:   []v1alpha1.Records{{Type: v1alpha1.RecordType(s.Type), Values: s.Values()[:1]}},
		},
	}
	defer r.inventory.Remove(source.KindDNSName, obj, true)
	c := r.inventory.Set(source.KindDNSName, obj)[0].Claim
	request := c.Requests[0]
	if len(request.Malformed) > 0 {
		return s, errors.New(request.Malformed[0].Problem.Message)
	}
	if problem := cmp.Or(request.Refusal, cmp.Or(c.Warnings...)); !problem.None() {
		return s, errors.New(problem.Message)
	}
	s.ID, s.Alias, s.Settings = request.Sets[0].ID, request.Sets[0].Alias, request.Sets[0].Settings
	return s, nil
}
