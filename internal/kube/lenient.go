package kube

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/decode"
)

// LenientCodecs decode as usual, but fall back on [decode.Object] for an object, or the items
// of a list, that cannot be decoded. With the usual codecs, one such object stops a whole watch.
func LenientCodecs(scheme *runtime.Scheme) runtime.NegotiatedSerializer {
	return lenientCodecs{serializer.NewCodecFactory(scheme).WithoutConversion(), scheme}
}

type lenientCodecs struct {
	runtime.NegotiatedSerializer
	scheme *runtime.Scheme
}

func (c lenientCodecs) DecoderToVersion(decoder runtime.Decoder, gv runtime.GroupVersioner) runtime.Decoder {
	return lenientDecoder{c.NegotiatedSerializer.DecoderToVersion(decoder, gv), c.scheme}
}

type lenientDecoder struct {
	runtime.Decoder
	scheme *runtime.Scheme
}

func (d lenientDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	obj, kind, err := d.Decoder.Decode(data, defaults, into)
	// Reflectors give no object to decode into.
	if err == nil || kind == nil || into != nil {
		return obj, kind, err
	}
	if obj, err = d.decodeParts(data, *kind); err != nil {
		return nil, kind, err
	}
	return obj, kind, nil
}

func (d lenientDecoder) decodeParts(data []byte, kind schema.GroupVersionKind) (runtime.Object, error) {
	obj, err := d.scheme.New(kind)
	if err != nil {
		return nil, err
	}
	if single, ok := obj.(metav1.Object); ok {
		return obj, decode.Object(data, single)
	}

	list, err := meta.ListAccessor(obj)
	if err != nil {
		return nil, err
	}
	var raw struct {
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(data, &raw); err != nil {
		return nil, fmt.Errorf("decode a %s: %w", kind.Kind, err)
	}
	list.SetResourceVersion(raw.Metadata.ResourceVersion)
	list.SetContinue(raw.Metadata.Continue)
	items := make([]runtime.Object, len(raw.Items))
	for i, item := range raw.Items {
		if items[i], err = d.decodeParts(item, kind.GroupVersion().WithKind(strings.TrimSuffix(kind.Kind, "List"))); err != nil {
			return nil, err
		}
	}
	return obj, meta.SetList(obj, items)
}

// decodeTenantKindsLeniently has a cache use LenientCodecs for those of Zonesmith's kinds that
// are in tenants' namespaces. They are then cached from all namespaces, whatever the options select.
func (c *Client) decodeTenantKindsLeniently(options *cache.Options) error {
	config := rest.CopyConfig(c.REST)
	config.GroupVersion, config.APIPath, config.NegotiatedSerializer = &v1alpha1.GroupVersion, "/apis", LenientCodecs(c.Scheme())
	lenient, err := rest.RESTClientFor(config)
	if err != nil {
		return fmt.Errorf("make a client for Zonesmith's kinds: %w", err)
	}
	options.NewInformer = func(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		switch kind.(type) {
		case *v1alpha1.ServiceExposure:
			source = toolscache.NewListWatchFromClient(lenient, "serviceexposures", metav1.NamespaceAll, fields.Everything())
		case *v1alpha1.DNSAccess:
			source = toolscache.NewListWatchFromClient(lenient, "dnsaccesses", metav1.NamespaceAll, fields.Everything())
		}
		return toolscache.NewSharedIndexInformer(source, kind, resync, indexers)
	}
	return nil
}
