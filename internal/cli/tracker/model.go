package tracker

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Model turns a listed world, and edits to it, into snapshots. It has no client, and is not safe
// for concurrent use.
type Model struct {
	// world is as it was listed and edited. Judged shares its objects, and has the zones of [inspect.Prepare].
	world, judged *plan.World
	namespace     string
	settings      plan.Settings

	simulation *plan.Incremental
	// objects is by namespace, since the DNSAccess of one has the verdicts of all its objects.
	objects  map[string]map[record.Object]*object
	snapshot *Snapshot
}

// object is what one object asks for.
type object struct {
	// simulated are its names as the local ledger judges them, and rows as the controller has reported them.
	simulated  []plan.Name
	rows       []*Row
	unselected []plan.Unselected
}

// NewModel takes the world over. The namespace is empty if the world has all.
func NewModel(ctx context.Context, world *plan.World, namespace string, settings plan.Settings) (*Model, error) {
	m := &Model{world: world, namespace: namespace, settings: settings}
	return m, m.rebuild(ctx)
}

// Snapshot returns the present one.
func (m *Model) Snapshot() *Snapshot { return m.snapshot }

func (m *Model) rebuild(ctx context.Context) (err error) {
	m.judged = new(*m.world)
	m.judged.Zones = maps.Clone(m.world.Zones)
	if err := inspect.Prepare(m.judged, m.namespace); err != nil {
		return err
	}
	if m.simulation, err = plan.Follow(ctx, m.judged, m.settings); err != nil {
		return err
	}
	m.objects, m.snapshot = map[string]map[record.Object]*object{}, &Snapshot{}
	m.refresh(m.simulation.Objects(), nil)
	return nil
}

// Apply makes edits to the world, and reports whether there is a new snapshot. With lookUpAll it
// also resolves the balancers' host names again.
func (m *Model) Apply(ctx context.Context, edits []plan.Edit, lookUpAll bool) (changed bool, _ error) {
	edited, reported := sets.New[record.Object](), sets.New[string]()
	var regranted, shown bool
	for _, e := range edits {
		id := e.ID()
		zone, access, obj, config := m.world.Zones[id.Name], m.world.Access[id.Namespace], m.world.Objects[id], m.world.Configs[id.Name]
		if err := m.world.Apply(e); err != nil {
			return false, fmt.Errorf("cannot read %s: %w", id, err)
		}
		switch id.Kind {
		case plan.KindZone:
			now := m.world.Zones[id.Name]
			regranted, shown = regranted || zoneset.Edited(&zone, &now) || zone.Status.OwnerID != now.Status.OwnerID, true
		case plan.KindAccess:
			regranted, shown = regranted || m.changesZones(access.Grants, m.world.Access[id.Namespace].Grants), true
			reported.Insert(id.Namespace)
		case plan.KindNetworkConfig:
			regranted = regranted || !reflect.DeepEqual(config, m.world.Configs[id.Name])
		case source.KindNamespace:
			// Rules select a namespace by its labels, and NSX grants go by an annotation.
			if now := m.world.Objects[id]; obj != nil && now != nil {
				regranted = regranted || !maps.Equal(obj.GetLabels(), now.GetLabels()) || !maps.Equal(obj.GetAnnotations(), now.GetAnnotations())
			}
			edited.Insert(id)
		default:
			edited.Insert(id)
		}
	}
	if regranted {
		return true, m.rebuild(ctx)
	}
	affected, err := m.simulation.Update(ctx, edited, lookUpAll)
	if err != nil {
		return false, err
	}
	// An object's condition can change while its claim stays the same.
	maps.Copy(affected, edited)
	return m.refresh(affected, reported) || shown, nil
}

// changesZones reports whether a change to a namespace's grants changes the zones that are made up from grants.
func (m *Model) changesZones(before, after []v1alpha1.Grant) bool {
	return !reflect.DeepEqual(before, after) && slices.ContainsFunc(slices.Concat(before, after), func(g v1alpha1.Grant) bool {
		i := slices.IndexFunc(m.snapshot.Zones, func(z zoneset.Zone) bool { return z.Name == g.Zone })
		return i < 0 || inspect.FromGrants(m.snapshot.Zones[i])
	})
}

// refresh makes the next snapshot, after the ledger has judged some objects again, and some
// namespaces have got a new DNSAccess. It reports whether any row has changed.
func (m *Model) refresh(judged sets.Set[record.Object], reported sets.Set[string]) bool {
	maps.DeleteFunc(judged, func(id record.Object, _ sets.Empty) bool { return m.namespace != "" && id.Namespace != m.namespace })
	result := m.simulation.Result(judged)
	due := map[record.Object]*object{}
	for id := range judged {
		if o := m.objects[id.Namespace][id]; o != nil {
			o.simulated, o.unselected, due[id] = nil, nil, o
		}
	}
	for _, n := range result.Names {
		o := m.object(n.ID())
		o.simulated, due[n.ID()] = append(o.simulated, n), o
	}
	for _, u := range result.Unselected {
		o := m.object(u.Object)
		o.unselected = append(o.unselected, u)
	}
	for namespace := range reported {
		maps.Copy(due, m.objects[namespace])
	}
	dropped, added := m.overlay(due)

	result.Names, result.Unselected, result.Warnings = nil, nil, nil
	result.Zones = slices.Clone(result.Zones)
	for i, z := range result.Zones {
		// A zone's status changes without a new simulation.
		if listed, ok := m.world.Zones[z.Name]; ok && !inspect.FromGrants(z) {
			result.Zones[i].Object = &listed
		}
	}
	changed := len(dropped)+len(added) > 0 || !slices.Equal(result.Unseen, m.snapshot.Unseen)
	m.snapshot = &Snapshot{
		Namespace: m.namespace, Rows: replaceRows(m.snapshot.Rows, dropped, added), Zones: result.Zones,
		Access: maps.Clone(m.world.Access), Unseen: result.Unseen, Judged: result,
		Namespaces: recount(m.snapshot.Namespaces, dropped, added, func(row *Row) string { return row.Object.Namespace }),
		Kinds:      recount(m.snapshot.Kinds, dropped, added, func(row *Row) string { return row.Object.Kind }),
	}
	return changed
}

func (m *Model) object(id record.Object) *object {
	if m.objects[id.Namespace] == nil {
		m.objects[id.Namespace] = map[record.Object]*object{}
	}
	if m.objects[id.Namespace][id] == nil {
		m.objects[id.Namespace][id] = &object{}
	}
	return m.objects[id.Namespace][id]
}

// overlay gives objects the rows that the controller has reported. One whose names are the same keeps its rows.
func (m *Model) overlay(objects map[record.Object]*object) (dropped sets.Set[*Row], added []*Row) {
	ids := slices.SortedFunc(maps.Keys(objects), record.Object.Compare)
	var names []plan.Name
	for _, id := range ids {
		names = append(names, objects[id].simulated...)
	}
	inspect.Overlay(m.judged, names)
	dropped = sets.New[*Row]()
	for _, id := range ids {
		o := objects[id]
		own := names[:len(o.simulated)]
		names = names[len(own):]
		if !slices.EqualFunc(o.rows, own, func(row *Row, n plan.Name) bool { return reflect.DeepEqual(row.Name, n) }) {
			dropped.Insert(o.rows...)
			o.rows = make([]*Row, len(own))
			for i, n := range own {
				o.rows[i] = newRow(n, i)
			}
			added = append(added, o.rows...)
		}
		if len(o.rows)+len(o.unselected) == 0 {
			delete(m.objects[id.Namespace], id)
		}
	}
	return dropped, added
}

// excerpt returns what [inspect.ExplainReported] needs for one name. Later edits leave it as it is.
func (m *Model) excerpt(name record.Name) (*plan.World, *plan.Result) {
	result := *m.snapshot.Judged
	for _, row := range m.snapshot.Find(name) {
		result.Names = append(result.Names, row.Name)
	}
	for _, inNamespace := range m.objects {
		for _, o := range inNamespace {
			for _, u := range o.unselected {
				if u.Name == name {
					result.Unselected = append(result.Unselected, u)
				}
			}
		}
	}
	slices.SortStableFunc(result.Unselected, func(a, b plan.Unselected) int { return a.Object.Compare(b.Object) })
	if len(result.Names) > 0 {
		return nil, &result
	}
	world := m.judged.With(plan.NewWorld())
	world.Access = m.snapshot.Access
	for _, z := range m.snapshot.Zones {
		world.Zones[z.Name] = *z.Object
	}
	return world, &result
}
