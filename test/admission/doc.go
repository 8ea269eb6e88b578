// Package admission tests the chart's ValidatingAdmissionPolicy on a real API server. The policy
// is a second copy of a part of the rules, in CEL, so a seeded test holds it against the ledger.
package admission
