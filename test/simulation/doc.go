// Package simulation tests the promise that no fault loses a wanted record,
// touches a foreign one or gives a name two holders.
//
// The real ledger, publisher and markers of one or two clusters share a zone in
// memory, on a fake clock. Every watch event and every call to the backend waits
// until a seeded history picks it, and picks its fate. So a seed is a whole history:
//
//	go test ./test/simulation -run Histories -seed 17   # replays one, and prints its steps
//	make soak                                           # runs 100,000
//
// The judge shares no code with the ledger or the markers. It sees what users see:
// their objects, the verdicts and the zone's records.
package simulation
