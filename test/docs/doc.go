// Package docs tests the manual: its links, its YAML, and the messages that it quotes.
//
// YAML is found in examples/, in yaml blocks, and in the here-documents of sh blocks.
// It is taken for Kubernetes objects, and applied to a real API server, unless a word
// after "```yaml" says otherwise:
//
//	fragment:DNSZone   a part of a DNSZone, which is laid over the smallest one
//	nodes              a configuration of zonesmith-nodes
//	fragment:nodes     a part of one
//	values             the chart's values
//	foreign            objects of which some are another project's; those are only parsed
//
// A file says so by its path: one with "nodes" or "values" in it is of that sort, and
// one with "flux" is foreign. One with "workflow" is only parsed here: a script in
// internal/cli runs its steps. Those in examples/webhooks are values.
//
// The commands of a block that opens with "```console NAME" are run by test/e2e.
package docs
