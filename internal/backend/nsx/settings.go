package nsx

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// ZonePath is the policy path of a project's DNS zone.
type ZonePath struct {
	Org, Project, Service, Zone string
}

var zonePathPattern = regexp.MustCompile(`^/orgs/([^/\s]+)/projects/([^/\s]+)/dns-services/([^/\s]+)/zones/([^/\s]+)$`)

// maxZonePath is the schema's limit.
const maxZonePath = 1024

// ParseZonePath reads a path as NSX shows it.
func ParseZonePath(text string) (ZonePath, error) {
	m := zonePathPattern.FindStringSubmatch(text)
	if m == nil || len(text) > maxZonePath || strings.Contains(text+"/", "/../") || strings.Contains(text+"/", "/./") {
		return ZonePath{}, fmt.Errorf("%.200q is not of the form /orgs/ORG/projects/PROJECT/dns-services/SERVICE/zones/ZONE", text)
	}
	return ZonePath{Org: m[1], Project: m[2], Service: m[3], Zone: m[4]}, nil
}

func (p ZonePath) String() string {
	return p.projectPath() + "/dns-services/" + p.Service + "/zones/" + p.Zone
}

func (p ZonePath) projectPath() string { return "/orgs/" + p.Org + "/projects/" + p.Project }

// recordsPath is where the records of all the project's zones are.
func (p ZonePath) recordsPath() string { return p.projectPath() + "/dns-records" }

// ParseManagers reads the addresses of one or more managers.
func ParseManagers(texts []string) ([]string, error) {
	if len(texts) == 0 {
		return nil, errors.New("there is none; give at least one")
	}
	return parseAll(texts, ParseManager)
}

func parseAll[T any](texts []string, parse func(string) (T, error)) (values []T, _ error) {
	for _, text := range texts {
		value, err := parse(text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// ParseManager reads a manager's address, as a URL or as host[:port], and returns
// it as host:port.
func ParseManager(text string) (string, error) {
	if strings.Contains(text, "@") {
		return "", errors.New("an address has a user name in it; put credentials in the Secret")
	}
	text = strings.TrimSpace(text)
	full := text
	if !strings.Contains(text, "://") {
		full = "https://" + text
	}
	switch u, err := url.Parse(full); {
	case err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "":
		return "", fmt.Errorf("%q is not a manager's address; write it as https://HOST or https://HOST:PORT", text)
	case u.Scheme != "https":
		return "", fmt.Errorf("%q would send credentials in the clear; use https://", text)
	case u.Port() == "":
		return strings.ToLower(strings.TrimSuffix(u.Host, ":")) + ":443", nil
	default:
		return strings.ToLower(u.Host), nil
	}
}
