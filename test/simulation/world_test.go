package simulation

import (
	"math/rand/v2"

	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// There are few names and objects, so that everything collides.
const (
	parentDomain record.Name = "example.com"
	childDomain  record.Name = "eu.example.com"
	// delegated is the name that teams and others delegate, and nameServer may be its glue.
	delegated  record.Name = "api.example.com"
	nameServer record.Name = "v2.api.example.com"
	// A challenge could prove control of its base name to a certificate authority, and a mail key could not.
	challenge record.Name = "_acme-challenge.www.example.com"
	mailKey   record.Name = "s1._domainkey.www.example.com"
	baseName  record.Name = "www.example.com"
)

var (
	namespaces = []string{"blog", "shop"}
	kinds      = []record.Kind{"Ingress", "Service"}
	// objects are those that any cluster may have.
	objects = allObjects()
)

func allObjects() (all []record.Object) {
	for _, namespace := range namespaces {
		for _, name := range []string{"a", "b"} {
			for _, kind := range kinds {
				all = append(all, record.Object{Kind: kind, Namespace: namespace, Name: name})
			}
		}
	}
	return all
}

// world says what can happen in one history. With every feature in every history, most
// requests would be refused, and there would be few records to lose.
type world struct {
	names  []record.Name
	owners []string
	// storedOwners makes the backend like a built-in zone, which needs no markers.
	storedOwners bool
	brake        policy.Brake

	// severalTypes has objects ask for MX and TXT too, and make mistakes in single sets.
	severalTypes bool
	aliases      bool
	delegations  bool
	childZone    bool
	// ruleEdits has an admin edit the zones' rules and the namespaces' labels.
	ruleEdits  bool
	upsertOnly bool
	merge      bool
	// slowKinds has some leaders unable to list one kind.
	slowKinds bool
	// takeOver begins with records that ExternalDNS has made.
	takeOver bool
	// adoption has admins adopt records, and gives some namespaces a rule that does.
	adoption bool
	// transfers has teams offer names to each other, and pauses has them and admins pause.
	transfers, pauses bool
}

func newWorld(r *rand.Rand) world {
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	w := world{
		names:        []record.Name{delegated, nameServer, "*.example.com", "mail.example.com", baseName},
		owners:       []string{"east", "west"},
		storedOwners: oneIn(4),
		brake:        policy.Brake{Names: 10, Percent: 30},
	}
	if w.storedOwners || oneIn(3) {
		w.owners = w.owners[:1]
	}
	if oneIn(3) {
		// Objects ask only for addresses and the rules never change, so rivals and pools are frequent.
		return w
	}

	if oneIn(2) {
		w.owners = w.owners[:1]
	}
	alone := len(w.owners) == 1
	w.brake = policy.Brake{Names: r.IntN(3), Percent: 30 * r.IntN(3), PerNamespace: oneIn(2)}
	w.severalTypes, w.aliases, w.delegations = !oneIn(6), oneIn(3), oneIn(3)
	w.ruleEdits, w.upsertOnly, w.merge, w.slowKinds = !oneIn(3), oneIn(5), oneIn(6), oneIn(3)
	w.takeOver = alone && !w.storedOwners && oneIn(4)
	w.childZone = alone && !w.takeOver && oneIn(2)
	if w.childZone {
		w.names = []record.Name{delegated, nameServer, baseName, childDomain, "web." + childDomain, "mail." + childDomain}
	}
	if oneIn(3) {
		w.names = append(w.names, challenge, mailKey)
	}
	return w
}
