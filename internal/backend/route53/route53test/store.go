package route53test

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53"
)

// change judges a batch, and has moto hold its outcome. The batch itself cannot be
// passed on: to delete a set, moto deletes all with its identifier at every name, and
// it refuses to create a set that it has ever had.
func (s *Server) change(ctx context.Context, z *zone, changes []change) error {
	sets, err := z.after(changes)
	if err != nil {
		return err
	}
	var outcome []change
	lost := map[string]bool{}
	for k, r := range z.sets {
		if _, stays := sets[k]; !stays {
			outcome, lost[k.id] = append(outcome, change{"DELETE", r}), k.id != ""
		}
	}
	for k, r := range sets {
		if lost[k.id] || !reflect.DeepEqual(r, z.sets[k]) {
			outcome = append(outcome, change{"UPSERT", r})
		}
	}
	for len(outcome) > 0 {
		// moto counts the values of an UPSERT twice, as AWS does.
		n, count := 0, 0
		for ; n < len(outcome) && count < 100; n++ {
			count += len(outcome[n].Set.values())
		}
		if err := s.send(ctx, z, outcome[:n]); err != nil {
			return err
		}
		outcome = outcome[n:]
	}
	z.sets = sets
	return nil
}

func (s *Server) send(ctx context.Context, z *zone, changes []change) error {
	body, err := xml.Marshal(batch{Changes: changes})
	if err != nil {
		return err
	}
	// Half a batch must not stay behind because its sender has gone.
	ctx = context.WithoutCancel(ctx)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.moto+"/2013-04-01/hostedzone/"+z.id+"/rrset/", bytes.NewReader(body))
	if err != nil {
		return err
	}
	// This is how moto tells the service.
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+KeyID+"/20260101/us-east-1/route53/aws4_request")
	request.Header.Set("Content-Type", "application/xml")
	response, err := s.http.Do(request)
	if err != nil {
		return err
	}
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("moto answered %s: %s", response.Status, answer)
	}
	return errors.Join(err, response.Body.Close())
}

// Plant writes sets as someone else would. Each is a line as Dump gives it, with no
// routing policy but a weight. Lines of one set add up.
func (s *Server) Plant(ctx context.Context, id string, lines ...string) error {
	var changes []change
	for _, line := range lines {
		r, err := parse(line)
		if err != nil {
			return fmt.Errorf("plant %q: %w", line, err)
		}
		if i := slices.IndexFunc(changes, func(c change) bool { return c.Set.key() == r.key() }); i >= 0 {
			changes[i].Set.ResourceRecords = &values{slices.Concat(changes[i].Set.values(), r.values())}
		} else {
			changes = append(changes, change{"UPSERT", r})
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.change(ctx, s.zones[id], changes)
}

func parse(line string) (r rrset, err error) {
	line, routing, routed := strings.Cut(line, " #")
	fields := strings.SplitN(line, " ", 4)
	if len(fields) < 4 {
		return r, errors.New("it has too few fields")
	}
	r.Name, r.Type = fields[0]+".", fields[2]
	if routed {
		r.Weight = new(0)
		if _, err := fmt.Sscanf(routing, "%s weight=%d", &r.SetIdentifier, r.Weight); err != nil {
			return r, err
		}
	}
	if fields[1] == "alias" {
		r.AliasTarget = &alias{}
		_, err = fmt.Sscanf(fields[3], "%s %s health=%t", &r.AliasTarget.DNSName, &r.AliasTarget.HostedZoneID, &r.AliasTarget.EvaluateTargetHealth)
		return r, err
	}
	ttl, err := strconv.Atoi(fields[1])
	r.TTL, r.ResourceRecords = &ttl, &values{[]value{{fields[3]}}}
	return r, err
}

// Dump returns the first page of what moto lists, but for the SOA and NS records, as
// sorted lines. The zone's own ID reads SELF.
//
//	www.example.com 300 A 192.0.2.1 #blue weight=10
//	example.com alias A lb.elb.us-east-1.amazonaws.com. Z26RNL4JYFTOTI health=true
func (s *Server) Dump(ctx context.Context, id string) (lines []string, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	page, err := s.admin.ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{HostedZoneId: &id})
	if err != nil {
		return nil, err
	}
	for _, r := range page.ResourceRecordSets {
		if r.Type == "SOA" || r.Type == "NS" {
			continue
		}
		var routing string
		if r.SetIdentifier != nil {
			routing = " #" + *r.SetIdentifier
		}
		if r.Weight != nil {
			routing += fmt.Sprint(" weight=", *r.Weight)
		}
		for _, word := range []string{string(r.Region), string(r.Failover), aws.ToString(r.HealthCheckId)} {
			routing = strings.TrimRight(routing+" "+word, " ")
		}
		name := strings.TrimSuffix(*r.Name, ".")
		if a := r.AliasTarget; a != nil {
			zone := strings.ReplaceAll(*a.HostedZoneId, id, "SELF")
			lines = append(lines, fmt.Sprintf("%s alias %s %s %s health=%t%s", name, r.Type, *a.DNSName, zone, a.EvaluateTargetHealth, routing))
		}
		for _, v := range r.ResourceRecords {
			lines = append(lines, fmt.Sprintf("%s %d %s %s%s", name, aws.ToInt64(r.TTL), r.Type, *v.Value, routing))
		}
	}
	slices.Sort(lines)
	return lines, nil
}
