package cloudstack

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

const (
	maxResponseSize = 64 << 20
	// badParameter is the status of a call that names something unknown.
	badParameter = 431
)

type machine struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	State    string `json:"state"`
	Zone     string `json:"zonename"`
	Offering string `json:"serviceofferingname"`
	PublicIP string `json:"publicip"`
	NICs     []struct {
		IPv4    string `json:"ipaddress"`
		IPv6    string `json:"ip6address"`
		Default bool   `json:"isdefault"`
	} `json:"nic"`
}

type page struct {
	// Count is that of all pages.
	Count    int       `json:"count"`
	Machines []machine `json:"virtualmachine"`
	Error    string    `json:"errortext"`
}

type apiError struct {
	status int
	text   string
}

func (e *apiError) Error() string {
	return fmt.Sprintf("listVirtualMachines: status %d: %q", e.status, e.text)
}

// noSuch tells an unknown machine from an unknown project, which has the same status.
func (e *apiError) noSuch(id string) bool {
	return e.status == badParameter && strings.Contains(e.text, id) && strings.Contains(e.text, "does not exist")
}

func (c *Cloud) keys() (api, secret string, err error) {
	if api, err = cloud.ReadSecret(c.config.APIKeyFile); err != nil {
		return "", "", fmt.Errorf("read apiKeyFile: %w", err)
	}
	if secret, err = cloud.ReadSecret(c.config.SecretKeyFile); err != nil {
		return "", "", fmt.Errorf("read secretKeyFile: %w", err)
	}
	return api, secret, nil
}

// list calls listVirtualMachines. It posts, because errors quote URLs.
func (c *Cloud) list(ctx context.Context, form url.Values) (*page, error) {
	api, secret, err := c.keys()
	if err != nil {
		return nil, err
	}
	form.Set("command", "listVirtualMachines")
	form.Set("response", "json")
	form.Set("listall", "true")
	form.Set("details", "nics,servoff")
	form.Set("apikey", api)
	if c.config.ProjectID != "" {
		form.Set("projectid", c.config.ProjectID)
	}
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(strings.ToLower(strings.ReplaceAll(form.Encode(), "+", "%20"))))
	form.Set("signature", base64.StdEncoding.EncodeToString(mac.Sum(nil)))

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.Endpoint, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()

	var body struct {
		Page *page `json:"listvirtualmachinesresponse"`
	}
	switch err := json.NewDecoder(io.LimitReader(response.Body, maxResponseSize)).Decode(&body); {
	case err != nil || body.Page == nil:
		return nil, fmt.Errorf("%s answers with status %d and no whole listing; the endpoint usually ends in /client/api", c.config.Endpoint, response.StatusCode)
	case response.StatusCode != http.StatusOK || body.Page.Error != "":
		return nil, &apiError{response.StatusCode, body.Page.Error}
	}
	return body.Page, nil
}
