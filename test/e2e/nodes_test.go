package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/mototest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// nodes starts zonesmith-nodes as the replica "nodes". Only a script that uses it
// pays for its build.
func (s *script) nodes(args []string) error {
	args = s.parse(nil, args, 1, many)
	r, _ := s.chosenReplica([]string{"as=nodes"})
	if r.running != nil {
		s.Fatalf("it is running already")
	}
	binary, err := rig.BuildNodes(s.ctx, s.Getenv("WORK"))
	if err != nil {
		return err
	}
	config := strings.ReplaceAll(s.ReadFile(args[0]), "${EC2}", s.Getenv("EC2"))
	s.grant(nodesManifest)
	kubeconfig, deployed := s.asDeployed("zonesmith-nodes", nodesManifest)
	// No volume is mounted: Start says where the configuration is.
	deployed = slices.DeleteFunc(deployed, func(flag string) bool { return strings.HasPrefix(flag, "--config=") })
	if r.running, err = binary.Start(kubeconfig, config, r.addresses, slices.Concat(deployed, onLoopback(r.addresses), args[1:])...); err != nil {
		return err
	}
	r.runs = append(r.runs, r.running)
	return r.running.WaitUntilReady(s.ctx)
}

var ec2ID = regexp.MustCompile(`<(instanceId|vpcId|subnetId|volumeId)>([^<]+)<`)

// ec2 calls moto without the SDK, which is slow to link.
func (s *script) ec2(args []string) error {
	args = s.parse(nil, args, 1, many)
	if s.Getenv("EC2") == "" {
		s.Setenv("EC2", mototest.Run(s.t))
	}
	form := url.Values{"Action": {args[0]}, "Version": {"2016-11-15"}}
	for _, pair := range args[1:] {
		key, value, _ := strings.Cut(pair, "=")
		form.Set(key, value)
	}
	request, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.Getenv("EC2"), strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// moto reads the region and the service from here, and checks nothing.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-west-2/ec2/aws4_request, SignedHeaders=host, Signature=0")
	response, err := loopback.Client().Do(request)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	for _, match := range ec2ID.FindAllStringSubmatch(string(body), -1) {
		s.Setenv(match[1], match[2])
	}
	return errors.Join(err, response.Body.Close())
}
