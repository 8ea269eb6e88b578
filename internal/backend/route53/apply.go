package route53

import (
	"context"
	"errors"
	"fmt"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Apply sends one batch. It does not wait until every name server has it.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	for _, change := range changes {
		if err := checkGroups(change.New); err != nil {
			return fmt.Errorf("%w: %w", backend.ErrRefused, err)
		}
	}
	edits := record.Edits(changes)
	batch, err := b.batch(edits)
	if err != nil {
		return err
	}
	if err := b.connect(ctx); err != nil {
		return err
	}
	_, err = b.client.ChangeResourceRecordSets(ctx, &sdk.ChangeResourceRecordSetsInput{
		HostedZoneId: &b.config.HostedZoneID,
		ChangeBatch:  &types.ChangeBatch{Changes: batch},
	})
	if err != nil {
		return b.writeError(ctx, err)
	}
	for _, edit := range edits {
		switch {
		case edit.New == nil:
			b.forget(edit.Key())
		case edit.Old == nil:
			b.present[group(edit.Key())]++
			fallthrough
		default:
			b.stored[edit.Key()] = encodeAll(*edit.New)
		}
	}
	return nil
}

func (b *Backend) forget(key record.Key) {
	delete(b.stored, key)
	if b.present[group(key)]--; b.present[group(key)] == 0 {
		delete(b.present, group(key))
	}
}

// batch orders the changes as Route 53 validates them. Deletions come first. An alias is
// deleted before the records that it may point at, and created after them.
func (b *Backend) batch(edits []record.Edit) ([]types.Change, error) {
	var oldAliases, oldRecords, newRecords, newAliases []types.Change
	for _, edit := range edits {
		if edit.Old != nil {
			stored, found := b.stored[edit.Key()]
			switch {
			case !found:
				return nil, backend.ErrStale
			case stored[0].TrafficPolicyInstanceId != nil:
				return nil, fmt.Errorf("%w: a traffic policy has made its %s record; have that policy's instance deleted", backend.ErrRefused, edit.Old.Type)
			case edit.Old.Alias:
				oldAliases = appendChanges(oldAliases, types.ChangeActionDelete, stored)
			default:
				oldRecords = appendChanges(oldRecords, types.ChangeActionDelete, stored)
			}
		}
		switch {
		case edit.New == nil:
		case edit.New.Alias:
			newAliases = appendChanges(newAliases, types.ChangeActionCreate, encodeAll(*edit.New))
		default:
			newRecords = appendChanges(newRecords, types.ChangeActionCreate, encodeAll(*edit.New))
		}
	}
	batch := slices.Concat(oldAliases, oldRecords, newRecords, newAliases)

	var values, text int
	for _, change := range batch {
		for _, r := range change.ResourceRecordSet.ResourceRecords {
			values, text = values+1, text+len(*r.Value)
		}
	}
	if len(batch) > maxBatchChanges || values > maxBatchValues || text > maxBatchText {
		return nil, fmt.Errorf("%w: the old and new records together are more than the %d values or %d characters that Route 53 takes at once; publish fewer",
			backend.ErrTooLarge, maxBatchValues, maxBatchText)
	}
	return batch, nil
}

func appendChanges(changes []types.Change, action types.ChangeAction, sets []types.ResourceRecordSet) []types.Change {
	for _, set := range sets {
		changes = append(changes, types.Change{Action: action, ResourceRecordSet: &set})
	}
	return changes
}

// checkGroups refuses sets of one name that Route 53 would not accept together.
func checkGroups(sorted []record.Set) error {
	for i, s := range sorted {
		switch {
		case i > 0 && sorted[i-1].Type == s.Type && sorted[i-1].Settings.Get().Routing.Policy != s.Settings.Get().Routing.Policy:
			return errors.New("another set at the name, or at its marker's, has a different routing policy; use the same, or have that set removed")
		case slices.ContainsFunc(sorted[:i], func(other record.Set) bool {
			return other.Type == s.Type && other.Settings.Get().Routing.SameClients(s.Settings.Get().Routing)
		}):
			return errors.New("another set at the name has the same region, location or failover role, and Route 53 takes one of each; choose another")
		case i >= maxGroupSets && sorted[i-maxGroupSets].Type == s.Type && s.Settings.Get().Routing.Policy == record.Weighted:
			return fmt.Errorf("it has more than %d weighted sets, which is all that Route 53 takes", maxGroupSets)
		}
	}
	return nil
}
