// Package simulation tests the promise that no fault loses a wanted record,
// touches a foreign one or gives a name two holders, and that no routine change
// removes a live set without a reason.
//
// The real ledger, publisher and markers of one or two clusters share zones in
// memory, on a fake clock. Every watch event and every call to the backend waits
// until a seeded history picks it, and picks its outcome. So a seed is a whole history:
//
//	go test ./test/simulation -run Histories -seed 17   # replays one, and prints its steps
//	make soak                                           # runs 100,000
//
// A failure prints its seed, with as few of its steps as still fail. The histories have:
//
//   - Objects that ask for addresses, aliases, MX, TXT and NS, alone or in pools. Single sets have
//     bad values or unknown types, or are refused by the rules or the server. Objects are paused,
//     and offer their names with transfer-to.
//   - Admins who edit rules, labels and UpsertOnly, create and delete a child zone, pause a zone,
//     adopt records, and give the brake's token, with or without a leader running.
//   - Zones with one or two clusters, which may merge, and may begin with ExternalDNS's records.
//     Foreign addresses, text and delegations come and go.
//   - Leaders that have lagging watches, may never list one kind, crash between any two calls,
//     and start with the zone's status or as after a restore.
//   - Writes that are lost, throttled, applied without an answer, or applied long after they timed out.
//   - Reads that are lost, throttled, broken off, or miss a set between two pages.
//
// At the end each known holder's sets have its targets, even while a kind is unlisted. The zone
// holds just what is wanted, each Ready is true to it, and a resync and a restart write nothing.
// Each situation must occur, and a history must fail without prerequisites, the sync gate, holder
// recovery, the brake, UpsertOnly, word of malformed sets, either pause, or consent to an adoption
// or a transfer. docs/concepts/security.md lists what the judge excuses.
//
// The judge shares no code with the ledger or the markers. It sees what users see:
// their objects, the zones' rules and status, the verdicts and the zones' records.
//
//	world, edits, foreign, calls   what can happen, and what a seed picks
//	cluster, leader, connection    the system under test, and what surrounds it
//	judge                          foreign records, single holders, and true conditions
//	rights                         a published name stays with its object, also across zones
//	removals, statedrules, brake   each removal has a reason, and passes the brake if it must
//	adoption                       a foreign set is taken only as an admin or a rule says, and with no gap
//	transfer, pause                an offered name passes with no gap, and a pause holds changes back
//	rest                           the zones converge, and sets follow their holders
//	coverage, safeguard            each situation occurs, and each check can fail
//	clustermarkers                 histories of their own, for markers that are written apart from their records
//	failover                       histories of their own, for health, heartbeats and partitions
//	shrink                         a failing history is cut down to the steps that matter
package simulation
