package migrate

import (
	"errors"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// ProviderZone is a zone at the provider.
type ProviderZone struct {
	Domain record.Name
	// ID is the one that a DNSZone needs, if it is known. --zone-id-filter also matches OtherID.
	ID, OtherID string
	Private     bool
	Tags        map[string]string
}

// findZones returns the zones that the installation writes to: those given with --zone, or else
// those at the provider, or else those that the flags suggest.
func (t *translation) findZones(provider provider, names nameFilter) []ProviderZone {
	zones := t.givenZones(names)
	if zones == nil {
		for _, text := range provider.zones {
			zones = append(zones, ProviderZone{Domain: t.domain("the provider's zone", text)})
		}
	}
	if zones == nil && t.config.ListZones != nil && t.placeholders+len(t.errs) == 0 {
		zones = t.discover(provider, names)
	}
	if zones == nil {
		for _, f := range t.filters("domain-filter", "") {
			zones = append(zones, ProviderZone{Domain: f.domain})
		}
		t.step("Each --domain-filter was taken for a zone. If one is only a part of a zone, or covers several, name the zones with --zone")
	}
	if zones == nil {
		t.fail("the flags do not say which zones ExternalDNS writes to; name each with --zone DOMAIN, or --zone DOMAIN=ID, or find them with --live")
	}
	var distinct []ProviderZone
	for _, z := range zones {
		if !slices.ContainsFunc(distinct, func(known ProviderZone) bool { return known.Domain == z.Domain && known.ID == z.ID }) {
			distinct = append(distinct, z)
		}
	}
	if provider.idField != "" {
		t.completeIDs(distinct, provider.idField)
	}
	return distinct
}

func (t *translation) completeIDs(zones []ProviderZone, field string) {
	if len(zones) == 1 && zones[0].ID == "" && len(t.flags.values["zone-id-filter"]) == 1 {
		zones[0].ID = strings.TrimPrefix(t.text("zone-id-filter", field), "/hostedzone/")
	}
	for i, z := range zones {
		if z.ID == "" {
			zones[i].ID = t.placeholder(field+" for "+string(z.Domain), "give it with --zone "+t.zonePrefix()+string(z.Domain)+"=ID, or find it with --live")
		}
	}
}

// zonePrefix limits a --zone to this installation.
func (t *translation) zonePrefix() string {
	if t.several {
		return t.in.Title() + ":"
	}
	return ""
}

// givenZones returns those of --zone. Of several installations, each takes the ones that its filters let through.
func (t *translation) givenZones(names nameFilter) (zones []ProviderZone) {
	for _, text := range t.config.Zones {
		text, id, _ := strings.Cut(text, "=")
		owner, domain, owned := strings.Cut(text, ":")
		if !owned {
			domain = owner
		}
		z := ProviderZone{Domain: t.domain("--zone", domain), ID: id, OtherID: "/hostedzone/" + id}
		if owned && (owner == t.in.Name || owner == t.in.Title()) ||
			!owned && (!t.several || (names.admits(z.Domain) || names.reachesInto(z.Domain)) && (id == "" || t.admitsID(z, ""))) {
			zones = append(zones, z)
		}
	}
	return zones
}

func (t *translation) admitsID(z ProviderZone, into string) bool {
	ids := t.list("zone-id-filter", into)
	return ids == nil || slices.ContainsFunc(ids, func(id string) bool { return strings.HasSuffix(z.ID, id) || strings.HasSuffix(z.OtherID, id) })
}

// discover chooses among the provider's zones as ExternalDNS does. It returns nil if it cannot ask.
func (t *translation) discover(provider provider, names nameFilter) []ProviderZone {
	backend := provider.backend
	if backend.Webhook != nil && names.include != nil {
		return nil // The filters say as much as the webhook can.
	}
	zones, err := t.config.ListZones(backend, t.Secrets, backend.Route53 != nil && !t.flags.off("aws-zone-tags"))
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil && names.include != nil {
		t.step("The provider's zones could not be listed: %v", err)
		return nil
	} else if err != nil {
		t.fail("cannot list the provider's zones: %v; mend that, or name each with --zone", err)
		return nil
	}
	zones = slices.DeleteFunc(zones, func(z ProviderZone) bool { return !t.admitsZone(z, backend, names) })
	if len(zones) == 0 {
		t.fail("no zone at the provider matches ExternalDNS's filters; check the credentials, or name each with --zone")
		return nil
	}
	return zones
}

func (t *translation) admitsZone(z ProviderZone, backend v1alpha1.Backend, names nameFilter) bool {
	const into = "the choice of zones"
	// With some flags a zone counts even if the domain filter has only a part of it.
	var inPart bool
	var visibility string
	admitted := t.admitsID(z, into)
	switch {
	case backend.Route53 != nil:
		inPart, visibility = t.on("aws-zone-match-parent", into), t.text("aws-zone-type", into)
		for _, tag := range t.list("aws-zone-tags", into) {
			key, wanted, exact := strings.Cut(tag, "=")
			value, has := z.Tags[strings.TrimSpace(key)]
			admitted = admitted && has && (!exact || value == strings.TrimSpace(wanted))
		}
	case backend.Google != nil:
		visibility = t.text("google-zone-visibility", into)
	case backend.Cloudflare != nil:
		inPart = !t.flags.off("zone-id-filter")
	case backend.Azure != nil:
		byName := nameFilter{include: t.filters("zone-name-filter", into)}
		inPart, admitted = byName.include != nil, admitted && byName.admits(z.Domain)
	}
	return admitted && (visibility == "" || z.Private == (visibility == "private")) && (names.admits(z.Domain) || inPart && names.reachesInto(z.Domain))
}
