package e2e

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/backend/cloudflare/cloudflaretest"
	"github.com/zonesmith/zonesmith/internal/backend/google/googletest"
	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/backend/webhook/webhooktest"
)

func (s *script) hosted(args []string) error {
	args = s.parse(nil, args, 1, many)
	verb, args := args[0], args[1:]
	if (s.standIn == nil) != (verb == "start") {
		s.Fatalf(`a script has one stand-in, and "hosted start" comes first`)
	}
	switch verb {
	case "start":
		s.startStandIn(s.parse(nil, args, 1, 1)[0])
	case "plant":
		s.standIn.Plant(backendtest.Set(s.parse(nil, args, 1, 1)[0]))
	case "fail":
		for _, text := range s.parse(nil, args, 1, many) {
			status, err := strconv.Atoi(text)
			s.Check(err)
			s.standIn.Fail(resttest.Fault{Kind: resttest.Write, Status: status})
		}
	case "holds":
		return s.holds(s.parse(nil, args, 1, 1)[0], func() ([]string, error) { return s.standIn.Lines(), nil })
	case "calls":
		if got := s.standIn.Calls(); len(args) > 0 && strings.Join(args, " ") != fmt.Sprint(got.Listings, got.Writes) {
			return fmt.Errorf("the calls were %+v", got)
		}
	default:
		return fmt.Errorf("unknown verb %q: see doc.go", verb)
	}
	return nil
}

func (s *script) startStandIn(provider string) {
	use := func(standIn resttest.Provider, url string, secret []byte) {
		s.standIn = standIn
		s.Setenv("PROVIDER", url)
		s.Setenv("CREDENTIALS", base64.StdEncoding.EncodeToString(secret))
	}
	switch provider {
	case "cloudflare":
		server := cloudflaretest.Start(s.t)
		use(server, server.URL, []byte(cloudflaretest.Token+"\n"))
	case "google":
		server := googletest.Start(s.t)
		use(server, server.URL, server.Key())
	case "webhook":
		server := webhooktest.Start(s.t)
		server.Behave(webhooktest.Habits{Store: func(e *webhooktest.Endpoint) bool { return !strings.HasPrefix(e.Name, "bad.") }})
		use(server, server.URL, nil)
	default:
		s.Fatalf("unknown provider %q: see doc.go", provider)
	}
}
