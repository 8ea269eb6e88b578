package marker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	heartbeatHeritage = "heritage=zonesmith-heartbeat"
	heartbeatLabel    = "_zs-heartbeat"
)

// heartbeats keeps those of all clusters in one TXT set, so that one request shows them all.
//
//	_zs-heartbeat.example.com  TXT  "heritage=zonesmith-heartbeat,owner=east,beat=17,every=30s"
type heartbeats struct {
	*marked
	reader backend.SetReader
}

func (r *rules) heartbeatName() record.Name { return heartbeatLabel + "." + r.domain }

func (r *rules) parseHeartbeat(target record.Target) (h backend.Heartbeat, ok bool) {
	content, ok := parseItems(r.decodeText(target.Value), heartbeatHeritage)
	beat, badBeat := strconv.ParseUint(content.get("beat"), 10, 64)
	every, badInterval := time.ParseDuration(content.get("every"))
	return backend.Heartbeat{OwnerID: content.get(ownerLabel), Beat: beat, Every: every}, ok && badBeat == nil && badInterval == nil && every > 0
}

// holdsHeartbeats reports whether a stored set is the zone's heartbeats.
func (r *rules) holdsHeartbeats(set record.Set) bool {
	label, parent := set.Name.Cut()
	return label == heartbeatLabel && parent == r.domain && set.Type == record.TXT && slices.ContainsFunc(set.Targets, func(t record.Target) bool {
		_, ok := r.parseHeartbeat(t)
		return ok
	})
}

func (h heartbeats) Others(ctx context.Context) (others []backend.Heartbeat, _ error) {
	defer h.zone.pack()
	set, err := h.reader.Lookup(ctx, h.rules.heartbeatName(), record.TXT)
	if err != nil {
		return nil, err
	}
	if !h.rules.holdsHeartbeats(set) {
		set.Targets = nil // It may be a wildcard's answer.
	}
	newTransaction(h.zone).put(set)
	for _, target := range set.Targets {
		if beat, ok := h.rules.parseHeartbeat(target); ok && beat.OwnerID != h.rules.ownerID {
			others = append(others, beat)
		}
	}
	return others, nil
}

func (h heartbeats) Beat(ctx context.Context, every time.Duration) error {
	return h.replace(ctx, h.rules.ownerID, every)
}

func (h heartbeats) Remove(ctx context.Context, ownerID string) error {
	return h.replace(ctx, cmp.Or(ownerID, h.rules.ownerID), 0)
}

// replace counts an owner's heartbeat up, or removes it if it has no interval. The other values keep their bytes.
func (h heartbeats) replace(ctx context.Context, ownerID string, every time.Duration) error {
	defer h.zone.pack()
	var last backend.Heartbeat
	txt := record.Set{Name: h.rules.heartbeatName(), Type: record.TXT, TTL: markerTTL}
	for _, target := range h.zone.stored(recordKey{txt.Name, txt.Type}, "").Targets {
		if beat, ok := h.rules.parseHeartbeat(target); ok && beat.OwnerID == ownerID {
			last = beat
		} else {
			txt.Targets = append(txt.Targets, target)
		}
	}
	if every > 0 {
		text := fmt.Sprintf("%s,owner=%s,beat=%d,every=%s", heartbeatHeritage, ownerID, last.Beat+1, every)
		txt.Targets = record.SortTargets(append(txt.Targets, record.Target{Value: h.rules.encodeText(text)}))
	} else if last.OwnerID == "" {
		return nil
	}
	tx := newTransaction(h.zone)
	tx.put(txt)
	err := h.Backend.Apply(ctx, tx.changes())
	if err != nil {
		tx.rollback()
	}
	return err
}
