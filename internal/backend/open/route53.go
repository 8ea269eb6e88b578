package open

import (
	"cmp"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/backend/route53"
)

type route53Kind struct{ *v1alpha1.Route53Backend }

func (k route53Kind) secretNames() []string {
	if k.CredentialsSecretRef == nil {
		return nil
	}
	return []string{k.CredentialsSecretRef.Name}
}

func (k route53Kind) places() []string { return []string{"the hosted zone " + k.HostedZoneID} }

func (k route53Kind) config(in Inputs) route53.Config {
	return route53.Config{
		Domain:            in.Domain,
		HostedZoneID:      k.HostedZoneID,
		Region:            k.Region,
		RoleARN:           k.RoleARN,
		ExternalID:        k.ExternalID,
		PreferCNAME:       k.PreferCNAME,
		Account:           k.account(),
		RequestsPerSecond: float64(k.RequestsPerSecond),
	}
}

func (k route53Kind) traits(in Inputs) backend.Traits { return k.config(in).Traits() }

func (k route53Kind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := k.config(in)
	config.HTTP = rest.NewHTTPClient(nil)
	if k.Endpoint != "" {
		if config.Endpoint, err = rest.ParseURL(k.Endpoint); err != nil {
			return nil, fmt.Errorf("spec.backend.route53.endpoint: %w", err)
		}
	}
	if ref := k.CredentialsSecretRef; ref != nil {
		if config.Key, err = accessKey(in.Secrets, *ref); err != nil {
			return nil, err
		}
	}
	return route53.New(config), nil
}

// account is the best guess that takes no call.
func (k route53Kind) account() string {
	role, _ := arn.Parse(k.RoleARN) // Without a role it has no account.
	return cmp.Or(k.AccountID, role.AccountID, fmt.Sprint("of the Secrets ", k.secretNames()))
}

func accessKey(secrets Secrets, ref v1alpha1.SecretRef) (key *route53.Key, err error) {
	read := func(name string) (string, error) {
		return parseSecret(secrets, v1alpha1.SecretKeyRef{SecretRef: ref, Key: name}, parseToken)
	}
	key = &route53.Key{}
	if key.ID, err = read("AWS_ACCESS_KEY_ID"); err != nil {
		return nil, err
	}
	if key.Secret, err = read("AWS_SECRET_ACCESS_KEY"); err != nil {
		return nil, err
	}
	if len(secrets.Data[ref.Name]["AWS_SESSION_TOKEN"]) > 0 {
		key.SessionToken, err = read("AWS_SESSION_TOKEN")
	}
	return key, err
}
