// Package zonefile turns record sets into zone files (RFC 1035, section 5), and zone files
// and providers' exports into DNSNames.
//
// An import has two steps. [Read] gives the records as BIND would load them, each with its
// line. [Zone.Import] leaves out those that cannot be published, and makes the manifests. A
// line that is left out, or that may not mean what its author thought, gets a [Note]. Only a
// fault that puts other lines in doubt refuses the file.
//
// The DNS library parses the data of single records. Its zone parser is not used for whole
// files, because it stops at the first bad line, does not tell a record's line, and differs
// from BIND in default TTLs and in $GENERATE.
package zonefile
