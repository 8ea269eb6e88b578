package simulation

import (
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// situation is something that the histories must bring about, or the judge's checks of it would be idle.
type situation string

const (
	pooledByClusters     situation = "two clusters pool a name"
	twoHoldersAtName     situation = "two objects hold different types of a name"
	aliasBesideOthers    situation = "an alias stands beside another type"
	twoNamespacesAtName  situation = "two namespaces have records at a name, by merging or after a take-over"
	followedWhileRefused situation = "a set is judged at rest while another of its holder's is refused"
	followedWithUnlisted situation = "a set is judged at rest while a kind is not listed"
	gluePublished        situation = "glue is published"
	mailKeyAtForeignBase situation = "a mail name stands below someone else's address"
	movedWithHolder      situation = "a holder is published in its name's new zone"
	movedWhileDown       situation = "a child zone comes or goes while no leader runs"
	brakeOn              situation = "the brake holds a sweep"
	sweptWithToken       situation = "a set is swept with the token"
	sweptWithinLimits    situation = "a set is swept within the brake's limits"
	setReplaced          situation = "a set is replaced by another type's or holder's"
	adoptedByRule        situation = "a rule adopts a hand-made set"
	adoptedByCommand     situation = "an object takes over a set that an admin gave it"
	givenByCluster       situation = "an admin adopts another cluster's set"
	transferred          situation = "a set is replaced by that of the namespace that it was offered to"
	editedInPause        situation = "a paused holder asks for other records"

	// These and the stated rules are the reasons for a removal.
	dropped        situation = "is dropped by its holder"
	addressLost    situation = "has had no address for the hold"
	grantWithdrawn situation = "is not allowed by the rules"
	offered        situation = "is offered to another namespace"
	notHolders     situation = "has only targets that its holder never asked for"
	contradicted   situation = "cannot stand beside another that its holder asks for"
	writtenLate    situation = "was made by a write that had timed out"
	overtaken      situation = "was made by a write that an edit had overtaken, and was never reported as published"
	nameIsOthers   situation = "was made during a take-over, at a name that proved to be another namespace's"
	outdatedByMove situation = "was left behind when its name moved to another zone"
)

func (j *judge) note(s situation) { j.occurred.Insert(s) }

// noteNeighbours notes what one cluster has in two slots of a name.
func (j *judge) noteNeighbours(a, b holding) {
	if a.holder != b.holder {
		j.note(twoHoldersAtName)
	}
	if a.holder.Namespace != b.holder.Namespace {
		j.note(twoNamespacesAtName)
	}
	if a.typ == alias || b.typ == alias {
		j.note(aliasBesideOthers)
	}
}

// noteFollowing notes the circumstances in which a holder's set was compared with its targets.
func (j *judge) noteFollowing(c *cluster, holder record.Object, name record.Name) {
	zone := j.history.truth(c, name).zone
	if verdict, _ := c.leader.verdict(holder, name); verdict.Outcome() == v1alpha1.Refused {
		j.note(followedWhileRefused)
	}
	if c.leader.slowKind != "" {
		j.note(followedWithUnlisted)
	}
	if name == mailKey && zone[baseName].foreignAddress() {
		j.note(mailKeyAtForeignBase)
	}
}

func TestEachSituationOccurs(t *testing.T) {
	t.Parallel()
	const seeds = 1000
	counts := map[situation]int{}
	for seed := range uint64(seeds) {
		for s := range play(t, seed+1, nothing).judge.occurred {
			counts[s]++
		}
	}
	const often, sometimes, rarely = 50, 10, 2
	for s, least := range map[situation]int{
		pooledByClusters: often, twoHoldersAtName: often, aliasBesideOthers: sometimes, twoNamespacesAtName: sometimes,
		followedWhileRefused: often, followedWithUnlisted: sometimes, gluePublished: rarely, mailKeyAtForeignBase: rarely,
		movedWithHolder: sometimes, movedWhileDown: sometimes,
		brakeOn: often, sweptWithToken: often, sweptWithinLimits: often, setReplaced: often,
		adoptedByRule: sometimes, adoptedByCommand: sometimes, givenByCluster: sometimes, transferred: sometimes, editedInPause: rarely,
		dropped: often, addressLost: sometimes, grantWithdrawn: often,
		situation(underForeignDelegation): rarely, situation(underOwnDelegation): rarely, situation(baseIsForeign): rarely, situation(leftPool): rarely,
	} {
		t.Logf("%4d of %d: %s", counts[s], seeds, s)
		if counts[s] < least {
			t.Errorf("%q occurs in %d histories of %d, want at least %d", s, counts[s], seeds, least)
		}
	}
}
