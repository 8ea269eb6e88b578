package policy

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	defaultProbeInterval = 10 * time.Second
	defaultProbeQuota    = 100
	defaultHeartbeat     = 30 * time.Second
	// leastInterval bounds the intervals of probes and of heartbeats.
	leastInterval = time.Second
)

// ProbeRule is a rule's probes.
type ProbeRule struct {
	Ranges   Ranges
	Interval time.Duration
	Quota    int
	spec     *v1alpha1.Probes
}

func parseProbes(spec *v1alpha1.Probes) (*ProbeRule, error) {
	if spec == nil {
		return nil, nil
	}
	prefixes, err := ParseCIDRs(spec.CIDRs)
	if err != nil {
		return nil, fmt.Errorf("cidrs: %w", err)
	}
	interval, err := parseInterval(spec.Interval, defaultProbeInterval)
	if err != nil {
		return nil, fmt.Errorf("interval: %w", err)
	}
	return &ProbeRule{NewRanges(prefixes...), interval, int(ptr.Deref(spec.MaxTargets, defaultProbeQuota)), spec}, nil
}

func parseInterval(given *metav1.Duration, otherwise time.Duration) (time.Duration, error) {
	interval := ptr.Deref(given, metav1.Duration{Duration: otherwise}).Duration
	if interval < leastInterval {
		return otherwise, fmt.Errorf("%s is too short; give at least %s", interval, leastInterval)
	}
	return interval, nil
}

// ProbeRule returns that of the first rule which admits the name and lets a target of it be probed, or
// nil. The addresses of a host name are for the prober to judge, once it has them.
func (z *Zone) ProbeRule(ns Namespace, name record.Name, target string, port uint16) *ProbeRule {
	base := name.Base(z.Domain)
	addr, _ := netip.ParseAddr(target) // That of a host name is not valid.
	for i := range z.Rules {
		r := &z.Rules[i]
		if r.probes == nil || !r.appliesTo(ns) || !slices.Contains(r.probes.spec.Ports, int32(port)) {
			continue
		}
		if _, denial := r.judge(question{ns: ns, name: name, base: base, atApex: base == z.Domain}); denial == nil && (!addr.IsValid() || r.probes.Ranges.Allow(addr)) {
			return r.probes
		}
	}
	return nil
}

// Ranges are those that probes may go to, in a form that == compares.
type Ranges record.List

// NewRanges returns the ranges of some prefixes.
func NewRanges(prefixes ...netip.Prefix) Ranges {
	texts := make([]string, len(prefixes))
	for i, p := range prefixes {
		texts[i] = p.String()
	}
	return Ranges(record.NewList(texts...))
}

// neverProbed are the clouds' metadata services that are not link-local, and ranges whose addresses stand for others.
var neverProbed = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.100.100.200/32"), // Alibaba
	netip.MustParsePrefix("168.63.129.16/32"),   // Azure
	netip.MustParsePrefix("192.0.0.192/32"),     // Oracle
	netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
	netip.MustParsePrefix("fd20:ce::254/128"),   // Google
	netip.MustParsePrefix("64:ff9b::/32"),       // NAT64
}

// Allow reports whether an address may be probed. A loopback address needs a range that has nothing else.
func (r Ranges) Allow(addr netip.Addr) bool {
	if addr = addr.Unmap(); !addr.IsGlobalUnicast() && !addr.IsLoopback() || slices.ContainsFunc(neverProbed, func(p netip.Prefix) bool { return p.Contains(addr) }) {
		return false
	}
	return slices.ContainsFunc(record.List(r).Items(), func(text string) bool {
		p := netip.MustParsePrefix(text) // NewRanges has written it.
		return p.Contains(addr) && (!addr.IsLoopback() || p.Addr().IsLoopback())
	})
}
