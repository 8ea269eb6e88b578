package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/mototest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// nodes starts zonesmith-nodes as the replica "nodes". It is built when the first
// script needs it.
func (s *script) nodes(args []string) error {
	args = s.parse(nil, args, 1, many)
	r, _ := s.chosenReplica([]string{"as=nodes"})
	if r.running != nil {
		s.Fatalf("it is running already")
	}
	binary, config, err := s.nodesProgram(args[0])
	if err != nil {
		return err
	}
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

// preview puts the output of "zonesmith-nodes --preview" in stdout.
func (s *script) preview(args []string) error {
	binary, config, err := s.nodesProgram(s.parse(nil, args, 1, 1)[0])
	if err != nil {
		return err
	}
	return binary.Preview(s.ctx, s.cluster.Kubeconfig, config, s.Stdout(), s.Stderr())
}

// nodesProgram returns the script's own link to zonesmith-nodes, beside which its
// configuration is written, and the text of that configuration.
func (s *script) nodesProgram(file string) (_ rig.NodesBinary, config string, err error) {
	built, err := s.buildNodes()
	if err != nil {
		return "", "", err
	}
	link := s.MkAbs("zonesmith-nodes")
	if err = os.Symlink(string(built), link); errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return rig.NodesBinary(link), strings.ReplaceAll(s.ReadFile(file), "${EC2}", s.Getenv("EC2")), err
}

var motoID = regexp.MustCompile(`<(instanceId|vpcId|subnetId|volumeId|TargetGroupArn)>([^<]+)<`)

func (s *script) ec2(args []string) error {
	_, err := s.callMoto("ec2", "2016-11-15", s.parse(nil, args, 1, many))
	return err
}

// described waits until the answer to a call that only reads matches, or does not.
func (s *script) described(negated bool, args []string) error {
	args = s.parse(nil, args, 3, many)
	service, version := "ec2", "2016-11-15"
	if args[0] == "elb" {
		service, version = "elasticloadbalancing", "2015-12-01"
	}
	pattern, err := regexp.Compile(args[1])
	if err != nil {
		return err
	}
	return rig.Eventually(s.ctx, func() error {
		body, err := s.callMoto(service, version, args[2:])
		if err == nil && pattern.MatchString(body) == negated {
			err = fmt.Errorf("the answer is %s", body)
		}
		return err
	})
}

// callMoto takes an action and its parameters. It does without the SDK, which is slow to link.
func (s *script) callMoto(service, version string, args []string) (string, error) {
	if s.Getenv("EC2") == "" {
		s.Setenv("EC2", mototest.Run(s.t))
	}
	form := url.Values{"Action": {args[0]}, "Version": {version}}
	for _, pair := range args[1:] {
		key, value, _ := strings.Cut(pair, "=")
		form.Set(key, value)
	}
	request, err := http.NewRequestWithContext(s.ctx, http.MethodPost, s.Getenv("EC2"), strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// moto reads the region and the service from here, and checks nothing.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-west-2/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
	response, err := loopback.Client().Do(request)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	for _, match := range motoID.FindAllStringSubmatch(string(body), -1) {
		s.Setenv(match[1], match[2])
	}
	return string(body), errors.Join(err, response.Body.Close())
}
