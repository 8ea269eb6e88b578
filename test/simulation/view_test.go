package simulation

import (
	"maps"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// view is what a leader had been given to know at one time. Watches lag and reads are rare, so a
// leader's writes are judged by its views, and not by the truth. A view is never modified.
type view struct {
	at      time.Time
	objects map[record.Object]*spec
	listed  []record.Kind
	rules   rules
	// parentRead and childRead are the zones as they were last read, or nil.
	parentRead, childRead contents

	// edited is the object whose event made this view, if one did, and editedWasTold its verdicts before.
	edited        record.Object
	editedWasTold []claim.Verdict
}

func (l *leader) view() *view { return &l.views[len(l.views)-1] }

func (l *leader) learn(change func(*view)) {
	next := *l.view()
	next.at, next.edited, next.editedWasTold = time.Now(), record.Object{}, nil
	change(&next)
	l.views = append(l.views, next)
}

func (l *leader) read(domain record.Name, found contents) {
	l.learn(func(v *view) {
		if domain == childDomain {
			v.childRead = found
		} else {
			v.parentRead = found
		}
	})
}

// lookedUp says that the leader knows one name as it is now, from a look-up or from its own write.
func (l *leader) lookedUp(run *zoneRun, name record.Name) {
	found := maps.Clone(l.view().lastRead(run.domain))
	found[name] = run.contents()[name]
	l.read(run.domain, found)
}

func (v *view) lastRead(domain record.Name) contents {
	if domain == childDomain {
		return v.childRead
	}
	return v.parentRead
}

// spec returns an object's spec, and whether the leader can know it.
func (v *view) spec(object record.Object) (_ spec, known bool) {
	if s := v.objects[object]; s != nil {
		return *s, true
	}
	return spec{}, slices.Contains(v.listed, object.Kind)
}

func (v *view) specOrNone(object record.Object) spec {
	s, _ := v.spec(object)
	return s
}
