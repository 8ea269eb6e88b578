// Package released tests that today's Zonesmith keeps the promises of each release.
// Each folder in testdata is one release, named for its commit. Once made, it is never edited.
//
//	interface.txt   the release's commands, flags, CRD fields, annotations, reasons, metrics,
//	                chart values and exported Go names. None may go missing
//	given/          the manifests that the release was run with
//	stored/         what it then stored: DNSRecords, the zones on BIND with their markers and
//	                share records, and the records in the stand-in for NSX with their tags.
//	                Today's binary must find every name published, write to none of them,
//	                and remove the records once their objects are deleted
//
// The manifests are Go templates, which take the servers' addresses. A recording uses them in
// this order:
//
//	zones.yaml      Secrets, DNSZones and what the other files share
//	holders.yaml    objects that get their names first
//	members.yaml    objects that join the holders' names afterwards
//	peer.yaml       all the objects of a second cluster, which pools names with the first
//	deleted.yaml    objects that are published and then deleted, which leaves tombstones
//
// # Adding a release
//
// Check the release out, and run "make build" there. Copy the last release's given folder to
// testdata/COMMIT/given, and add objects for all that the new release stores in a new way. Then
// this runs the release's own binaries, and writes interface.txt and stored:
//
//	go test ./test/released -run TestRecord -release COMMIT -checkout /path/to/checkout
package released
