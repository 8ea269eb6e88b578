package open

import (
	"cmp"
	"fmt"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
	"github.com/zonesmith/zonesmith/internal/backend/webhook"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type webhookKind struct{ *v1alpha1.WebhookBackend }

func (k webhookKind) url() (string, error) {
	return rest.ParseURL(cmp.Or(k.URL, "http://localhost:8888"))
}

func (k webhookKind) secretNames() []string { return tlsSecretNames(k.TLS) }

func (k webhookKind) places() []string {
	url, err := k.url()
	if err != nil {
		return nil // open reports it.
	}
	return []string{"the webhook " + url}
}

func (k webhookKind) config(in Inputs) webhook.Config {
	config := webhook.Config{Domain: in.Domain, SetIDs: k.SetIdentifiers, ReadBack: k.ReadBack, OwnerID: in.OwnerID}
	config.PlainText, config.NoText = k.Text == v1alpha1.TextPlain, k.Text == v1alpha1.TextNone
	for _, typ := range k.ExtraRecordTypes {
		config.Types = append(config.Types, record.Type(typ))
	}
	return config
}

func (k webhookKind) traits(in Inputs) backend.Traits { return k.config(in).Traits() }

func (k webhookKind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := k.config(in)
	if config.URL, err = k.url(); err != nil {
		return nil, fmt.Errorf("spec.backend.webhook.url: %w", err)
	}
	if config.HTTP, err = in.Secrets.httpClient("spec.backend.webhook", config.URL, k.TLS); err != nil {
		return nil, err
	}
	return webhook.New(config), nil
}
