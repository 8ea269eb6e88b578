package record

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/miekg/dns"
)

// checkBinding refuses the parameters of an SVCB or HTTPS record that RFC 9460 calls malformed.
func checkBinding(t Target) error {
	rr, err := parseRR(SVCB, t.Value)
	binding, ok := rr.(*dns.SVCB)
	if !ok {
		return err
	}
	has := func(key dns.SVCBKey) bool {
		return slices.ContainsFunc(binding.Value, func(p dns.SVCBKeyValue) bool { return p.Key() == key })
	}
	for _, parameter := range binding.Value {
		switch p := parameter.(type) {
		case *dns.SVCBMandatory:
			if len(p.Code) == 0 {
				return errors.New("its mandatory list is empty; remove it")
			}
			for i, key := range p.Code {
				if key == dns.SVCB_MANDATORY || !has(key) || slices.Contains(p.Code[:i], key) {
					return fmt.Errorf("its mandatory list cannot have %s; list only the record's other parameters, each once", key)
				}
			}
		case *dns.SVCBAlpn:
			if len(p.Alpn) == 0 {
				return errors.New("its alpn is empty; name a protocol, such as h2")
			}
		case *dns.SVCBNoDefaultAlpn:
			if !has(dns.SVCB_ALPN) {
				return errors.New("it has no-default-alpn and no alpn; name a protocol, as in alpn=h2")
			}
		case *dns.SVCBDoHPath:
			if !pathTemplate.MatchString(p.Template) || !dnsVariable.MatchString(p.Template) {
				return errors.New("its dohpath is not a URI template with the variable dns; write it like /dns-query{?dns}")
			}
		}
	}
	return nil
}

// A dohpath is a relative URI template (RFC 6570) that has the variable dns (RFC 9461, section 5).
var (
	pathTemplate = regexp.MustCompile(`^/([!#$&(-;=?-\[\]_a-z~]|%[[:xdigit:]]{2}|\{[+#./;?&]?\w+\*?(,\w+\*?)*\})*$`)
	dnsVariable  = regexp.MustCompile(`\{[+#./;?&]?(\w+\*?,)*dns[*,}]`)
)
