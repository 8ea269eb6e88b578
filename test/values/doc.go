// Package values tests that whatever Zonesmith publishes can be stored on real name servers,
// read back unchanged, transferred to secondaries, exported and deleted again.
//
// A seeded generator makes values of every record type, legal and nearly legal. For more of
// them than the default:
//
//	go test ./test/values -seeds 50 -timeout 30m
package values
