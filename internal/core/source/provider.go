package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// These bound what is copied into each of an object's sets.
const maxProviderValue, maxProviderKeys = 4096, 100

// provider is what the providers' annotations ask for. Each backend takes its own
// part, and drops the rest.
type provider struct {
	settings     record.Settings
	hostedZoneID string
	// annotations are those that it was read from, under our own prefix.
	annotations map[string]string
	// fault refuses the names. To guess at a weight, or at whether to proxy, could
	// send traffic to the wrong place.
	fault error
}

// providerKey returns the key of ours that an annotation stands for, if it is a provider's.
func providerKey(annotation string) (string, bool) {
	prefix, name, _ := strings.Cut(annotation, "/")
	family, _, _ := strings.Cut(name, "-")
	key := v1alpha1.Prefix + name
	return key, slices.Contains([]string{"aws", "azure", "cloudflare", "webhook"}, family) && slices.Contains(Prefixes(key), prefix+"/")
}

// readProvider reads every provider's annotation that there is.
func (b *builder) readProvider(from annotations) provider {
	r := providerReader{}
	for _, layer := range from {
		for annotation := range layer {
			if key, ok := providerKey(annotation); ok {
				if r.unread == nil {
					r.unread = map[string]string{}
				}
				r.unread[key] = from.value(key)
			}
		}
	}
	if r.unread == nil {
		return provider{}
	}
	if len(r.unread) > maxProviderKeys {
		return provider{annotations: r.unread, fault: fmt.Errorf("there are more than %d provider settings; give fewer", maxProviderKeys)}
	}
	given := maps.Clone(r.unread)
	p := provider{
		annotations:  given,
		hostedZoneID: r.zoneID(v1alpha1.AnnotationAWSHostedZoneID),
		settings: record.Settings{
			Routing:              r.routing(),
			AliasZone:            r.zoneID(v1alpha1.AnnotationAWSTargetHostedZone),
			EvaluateTargetHealth: r.toggle(v1alpha1.AnnotationAWSEvaluateTargetHealth),
			Proxied:              r.toggle(v1alpha1.AnnotationCloudflareProxied),
			Comment:              r.text(v1alpha1.AnnotationCloudflareRecordComment),
			Tags:                 record.NewList(commaList(r.text(v1alpha1.AnnotationCloudflareTags))...),
			CustomHostnames:      take(&r, v1alpha1.AnnotationCloudflareCustomHostname, parseHostnames),
			RegionKey:            r.text(v1alpha1.AnnotationCloudflareRegionKey),
			Metadata:             take(&r, v1alpha1.AnnotationAzureTags, parsePairs),
			Properties:           r.properties(),
		},
	}
	for _, key := range slices.Sorted(maps.Keys(r.unread)) {
		b.settingWarnings = append(b.settingWarnings, unknownProviderKey(key))
	}
	p.fault = r.fault
	return p
}

// applyProvider gives each of a request's sets its provider's settings. A set with a bad
// setting becomes a malformed one.
func (b *builder) applyProvider(r *claim.Request, providerOf func(record.Set) provider) {
	sets := record.Sort(r.Sets)
	r.Sets = sets[:0]
	for _, s := range sets {
		p := providerOf(s)
		if routing := &p.settings.Routing; routing.Policy != "" && s.ID == "" {
			b.warn(claim.Problemf(v1alpha1.CauseInvalidAnnotation, "%s routing is ignored, since it needs a set-identifier; add one", routing.Policy))
			*routing = record.Routing{HealthCheckID: routing.HealthCheckID}
		}
		p.settings.AliasMode = s.Settings.Get().AliasMode
		if s.Settings = p.settings.Ref(); p.fault != nil {
			addMalformed(r, s, badSetting(r, p.fault))
		} else {
			r.Sets = append(r.Sets, s)
		}
	}
}

func badSetting(r *claim.Request, fault error) claim.Problem {
	return claim.Problemf(v1alpha1.CauseInvalidSetting, "hostname %q has a bad setting: %v", r.Name, fault)
}

// applyItemProviders is applyProvider for the items of one name in a DNSEndpoint.
func (b *builder) applyItemProviders(r *claim.Request, items []recordSet) {
	providers := make([]provider, len(items))
	for i, item := range items {
		providers[i] = b.itemProvider(item)
	}
	// first has the first item of each type and identifier. A CNAME, which may be an alias that was
	// written as A or AAAA, gets the first of its identifier.
	first := map[[2]string]int{}
	for i, item := range slices.Backward(items) {
		id := cmp.Or(item.SetIdentifier, b.setID)
		first[[2]string{strings.ToUpper(item.RecordType), id}], first[[2]string{string(record.CNAME), id}] = i, i
	}
	r.HostedZoneID = providers[0].hostedZoneID
	b.applyProvider(r, func(s record.Set) provider { return providers[first[[2]string{string(s.Type), s.ID}]] })
	// Merging the items would publish one hosted zone's addresses in the other.
	if slices.ContainsFunc(providers, func(p provider) bool { return p.hostedZoneID != r.HostedZoneID }) {
		r.Refusal = badSetting(r, errors.New("its items are for different hosted zones; give each zone a DNSEndpoint of its own"))
	}
}

// itemProvider lays an item's properties over its DNSEndpoint's annotations.
func (b *builder) itemProvider(item recordSet) provider {
	if len(item.ProviderSpecific) == 0 || len(b.provider.annotations) > maxProviderKeys {
		return b.provider
	}
	return b.readProvider(annotations{item.annotations(), b.provider.annotations})
}

// annotations spells an item's properties as annotations: aws/weight is aws-weight,
// and Cloudflare's are named so already.
func (e recordSet) annotations() map[string]string {
	spelled := make(map[string]string, len(e.ProviderSpecific))
	for _, p := range e.ProviderSpecific {
		key, ok := providerKey(p.Name)
		if !ok {
			key = v1alpha1.Prefix + strings.Replace(p.Name, "/", "-", 1)
		}
		spelled[key] = p.Value
	}
	return spelled
}

// providerReader takes values out as they are read, and keeps the first fault.
type providerReader struct {
	unread map[string]string
	fault  error
}

// take returns the zero T for a key that is absent or empty. An error of parse is
// the remedy.
func take[T any](r *providerReader, key string, parse func(string) (T, error)) (value T) {
	text := r.unread[key]
	delete(r.unread, key)
	var err error
	switch {
	case text == "":
	case len(text) > maxProviderValue || strings.ContainsFunc(text, func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }):
		err = fmt.Errorf("give up to %d bytes of text", maxProviderValue)
	default:
		value, err = parse(text)
	}
	if err != nil {
		r.fail(fmt.Errorf("%s cannot be %s; %w", strings.TrimPrefix(key, v1alpha1.Prefix), claim.Quote(text), err))
	}
	return value
}

func (r *providerReader) fail(err error) { r.fault = cmp.Or(r.fault, err) }

func (r *providerReader) text(key string) string {
	return take(r, key, func(text string) (string, error) { return text, nil })
}

// code reads a word in the letter case that spell gives it.
func (r *providerReader) code(key string, spell func(string) string, form *regexp.Regexp, remedy string) string {
	return take(r, key, func(text string) (string, error) {
		if text = spell(text); !form.MatchString(text) {
			return text, errors.New(remedy)
		}
		return text, nil
	})
}

func (r *providerReader) integer(key string, least, most int64) *int64 {
	return take(r, key, func(text string) (*int64, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < least || n > most {
			return nil, fmt.Errorf("give a whole number from %d to %d", least, most)
		}
		return &n, nil
	})
}

func (r *providerReader) toggle(key string) record.Toggle {
	return take(r, key, func(text string) (record.Toggle, error) {
		switch on, err := strconv.ParseBool(strings.ToLower(text)); {
		case err != nil:
			return record.Unset, errors.New(`write "true" or "false"`)
		case on:
			return record.On, nil
		}
		return record.Off, nil
	})
}

// properties names each as ExternalDNS does, which is what a webhook looks for.
func (r *providerReader) properties() record.Pairs {
	properties := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(r.unread)) {
		if name, ok := strings.CutPrefix(key, v1alpha1.AnnotationPrefixWebhook); ok {
			properties["webhook/"+name] = r.text(key)
		}
	}
	return record.NewPairs(properties)
}

// commaList is for items that may have spaces in them.
func commaList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func parsePairs(text string) (record.Pairs, error) {
	pairs := map[string]string{}
	for _, item := range commaList(text) {
		key, value, found := strings.Cut(item, "=")
		if !found || key == "" {
			return "", errors.New("write it as key=value,key=value")
		}
		pairs[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return record.NewPairs(pairs), nil
}

func parseHostnames(text string) (record.List, error) {
	names := split(text)
	for i, item := range names {
		name, err := record.ParseName(item)
		if err != nil {
			return "", fmt.Errorf("%s is not a host name: %w", claim.Quote(item), err)
		}
		names[i] = string(name)
	}
	return record.NewList(names...), nil
}
