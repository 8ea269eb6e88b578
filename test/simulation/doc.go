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
