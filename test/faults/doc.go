// Package faults breaks things around the real zonesmith binary, and counts what DNS
// clients see meanwhile.
//
// Each test has a world of its own: a sandbox, BIND, and replicas that publish the same
// names both to BIND and to their built-in name server. Objects are edited all the time.
// A prober at each server counts the answers that are wrong or missing, and any at all
// fails the test. Each test also shows that its fault has happened, and that BIND holds
// exactly what it should afterwards.
//
//	go test ./test/faults -v                          logs the counts and the takeover times
//	go test ./test/faults -run Rebuilt -seed 7        restores in another order
//	go test ./test/faults -run XXX -bench Takeover -benchtime 5x
package faults
