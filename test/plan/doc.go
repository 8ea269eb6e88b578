// Package plan tests that "zonesmith plan --live" says exactly what a leader then does.
//
// It builds random worlds on a real API server. A world is one zone, on BIND or built in, with
// namespaces and objects of its own, so all the worlds share each run of the real binary. A world
// has grants, quotas, rivals, pools, several record types, objects without an address, foreign
// records, orphans, a brake with low limits, restores, UpsertOnly and merge. There are two steps:
//
//   - The worlds change while no leader runs. plan --live is asked, and then a leader starts.
//   - A leader runs. plan --live is asked about one edit in each world, given with -f, and then
//     the edits are applied.
//
// After each, the backends must hold what plan's changes lead to, the zones must list the braked
// deletions that plan marked, and each name must have plan's verdict, with the same message.
//
// A world depends only on its seed, which is in all its names. To try more worlds, or replay one:
//
//	go test ./test/plan -seed 1000 -worlds 100 -rounds 4
//	go test ./test/plan -seed 1017 -worlds 1 -rounds 4 -v
package plan
