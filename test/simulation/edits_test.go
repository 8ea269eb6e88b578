package simulation

import (
	"fmt"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// editObject has a team create, change or delete an object.
func (h *history) editObject(c *cluster) {
	object := pick(h, objects...)
	h.setSpec(c, object, h.nextSpec(c.objects[object]))
}

func (h *history) setSpec(c *cluster, object record.Object, s spec) {
	h.edit(func() {
		h.judge.edited(c, object, s)
		c.store(object, s)
	}, "%s has %s ask for %v", c, object, s)
}

func (h *history) nextSpec(s spec) spec {
	if s.names == nil {
		return h.newSpec()
	}
	if h.severalTypes && len(s.items) > 0 && h.oneIn(2) {
		s.items = h.editOneItem(s)
		return s
	}
	switch n := h.IntN(10); {
	case n < 2:
		s = spec{}
	case n < 4:
		s.names = h.someNames()
	case n < 5:
		s.items = nil
	case n < 6:
		// Anyone can copy an address.
		if other := pick(h, h.clusters...).objects[pick(h, objects...)]; !s.shared || other.poolable() {
			s.items = other.items
		}
	case n < 7:
		s.shared = !s.shared && s.poolable()
	default:
		s.items = h.newItems(s)
	}
	return s
}

func (h *history) newSpec() spec {
	// Ages are random, so that a rival is often older than the holder.
	s := spec{created: time.Unix(h.Int64N(1000), 0), names: h.someNames(), shared: h.oneIn(2), allOrNothing: h.oneIn(3)}
	if h.delegations && h.oneIn(5) {
		s.names, s.shared = []record.Name{h.delegatedName()}, false
		s.items = []item{{target: h.newTarget(record.NS)}}
		return s
	}
	if h.delegations && h.oneIn(5) {
		s.names, s.items = []record.Name{nameServer}, []item{{target: h.newTarget(record.A)}}
		return s
	}
	s.items = h.newItems(s)
	return s
}

func (h *history) delegatedName() record.Name {
	if h.childZone && h.oneIn(3) {
		return childDomain
	}
	return delegated
}

func (h *history) someNames() []record.Name {
	if h.oneIn(3) {
		return slices.Compact([]record.Name{pick(h, h.names...), pick(h, h.names...)})
	}
	return []record.Name{pick(h, h.names...)}
}

// newItems returns an address, or mail records, or both.
func (h *history) newItems(s spec) (items []item) {
	types := []record.Type{h.addressType(s)}
	if h.severalTypes {
		types = pick(h, types, types, []record.Type{record.MX}, []record.Type{record.TXT}, []record.Type{record.MX, record.TXT},
			[]record.Type{types[0], record.MX}, []record.Type{record.A, record.AAAA, record.TXT})
	}
	for _, t := range types {
		items = append(items, item{target: h.newTarget(t)})
	}
	return items
}

// addressType returns no type of a host name for an object that shares, as those cannot be pooled.
func (h *history) addressType(s spec) record.Type {
	switch n := h.IntN(6); {
	case n == 0 && !s.shared && h.aliases && h.childZone:
		// At the child zone's apex a CNAME would become one.
		return alias
	case n == 0 && !s.shared:
		return record.CNAME
	case n == 1:
		return record.AAAA
	case n < 4 && h.aliases && !s.shared:
		return alias
	default:
		return record.A
	}
}

// editOneItem adds, drops, spoils or mends one item, and leaves the others as they are.
func (h *history) editOneItem(s spec) []item {
	items, i := slices.Clone(s.items), h.IntN(len(s.items))
	switch n := h.IntN(10); {
	case n < 2 && len(items) > 1:
		return slices.Delete(items, i, i+1)
	case n < 4:
		items[i].mistake = pick(h, badValue, unknownType)
	case n < 7:
		items[i] = item{target: h.newTarget(items[i].typ)}
	default:
		added := item{h.newTarget(pick(h, record.MX, record.TXT, h.addressType(s))), pick(h, "", "", "", badValue, unknownType)}
		items = slices.DeleteFunc(items, func(it item) bool {
			return it.typ == added.typ || slotOf(it.typ) == slotOf(added.typ) && excludes(it.typ, added.typ)
		})
		return append(items, added)
	}
	return items
}

// newTarget returns one that nobody has had, or the name server that needs glue.
func (h *history) newTarget(t record.Type) target {
	h.targets++
	format := map[record.Type]string{
		record.A: usualRange + "%d", record.AAAA: "2001:db8::%d", record.CNAME: "lb%d.example.net.", alias: "elb%d.example.net.",
		record.MX: "10 mx%d.example.net.", record.TXT: `"text-%d"`, record.NS: "ns%d.example.net.",
	}[t]
	switch {
	case t == record.A && h.ruleEdits && h.oneIn(4):
		format = otherRange + "%d"
	case t == record.TXT && h.oneIn(8):
		format = `"rejected-%d"`
	case t == record.NS && h.oneIn(2):
		return target{t, nameServer.FQDN()}
	}
	return target{t, fmt.Sprintf(format, h.targets)}
}

// editRules has an admin withdraw or restore a grant, or change a zone's policy.
func (h *history) editRules(c *cluster) {
	next, i := c.rules, h.IntN(len(namespaces))
	zone := next.of(pick(h, c.zones...).domain)
	switch {
	case h.upsertOnly && h.oneIn(4):
		zone.upsertOnly = !zone.upsertOnly
	case next.unlabelled[i] || h.oneIn(8):
		next.unlabelled[i] = !next.unlabelled[i]
	case zone.grants[i] != grant{}:
		zone.grants[i] = grant{}
	default:
		zone.grants[i] = h.narrowGrant()
	}
	h.edit(func() { h.setRules(c, next) }, "%s's admin changes the rules to %+v", c, next)
}

func (h *history) narrowGrant() grant {
	without := grant{withoutType: pick(h, grantableTypes...)}
	return pick(h, without, without, without, grant{noOtherRange: true}, grant{noWildcards: true}, grant{withdrawn: true})
}

// toggleChildZone creates or deletes the child's DNSZone. A new one may find the records of the last.
func (h *history) toggleChildZone(c *cluster) {
	next := c.rules
	if next.hasChild = !next.hasChild; !next.hasChild {
		h.edit(func() {
			c.zones = c.zones[:1]
			h.setRules(c, next)
		}, "%s's admin deletes the child zone", c)
		return
	}
	next.child = zoneRules{}
	if h.ruleEdits && h.oneIn(4) {
		next.child.grants[h.IntN(len(namespaces))] = h.narrowGrant()
	}
	emptied := h.oneIn(2)
	h.edit(func() {
		if emptied {
			h.child = newServer(childDomain)
		}
		c.zones = append(c.zones, &dnsZone{server: h.child})
		h.setRules(c, next)
	}, "%s's admin creates the child zone with %+v (emptied: %t)", c, next.child, emptied)
}

func (h *history) setRules(c *cluster, next rules) {
	moves := next.hasChild != c.rules.hasChild
	c.rules = next
	if moves {
		h.judge.moved(c)
	}
	if c.leader != nil {
		c.leader.configure()
	}
}

// releaseBrake has an admin give the token that a zone's status shows, if it shows a new one.
func (h *history) releaseBrake(c *cluster, run *zoneRun) {
	braked := run.publisher.Status().Braked
	if braked == nil || braked.Token == run.token {
		return
	}
	h.step(func() {
		run.token = braked.Token
		run.allowDeletions(braked.Names)
		h.judge.sweepAllowed(run, braked.Names)
		c.leader.configure()
	}, "%s's admin releases the brake of %s on %v", c, run.domain, braked.Names)
}
