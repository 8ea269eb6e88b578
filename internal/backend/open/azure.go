package open

import (
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/azure"
	"github.com/zonesmith/zonesmith/internal/backend/rest"
)

type azureKind struct{ *v1alpha1.AzureBackend }

func (k azureKind) secretNames() []string { return namesOf(k.CredentialsSecretRef) }

func (k azureKind) places() []string {
	service := "Azure DNS"
	if k.Private {
		service = "Azure Private DNS"
	}
	return []string{fmt.Sprintf("%s (resource group %s)", service, strings.ToLower(k.SubscriptionID+"/"+k.ResourceGroup))}
}

func (k azureKind) config(in Inputs) azure.Config {
	return azure.Config{Domain: in.Domain, SubscriptionID: k.SubscriptionID, ResourceGroup: k.ResourceGroup, Private: k.Private}
}

func (k azureKind) traits(in Inputs) backend.Traits { return k.config(in).Traits() }

func (k azureKind) open(in Inputs, _ Cluster) (_ backend.Backend, err error) {
	config := k.config(in)
	config.HTTP = rest.NewHTTPClient(nil)
	switch k.Cloud {
	case v1alpha1.AzureChina:
		config.Cloud = cloud.AzureChina
	case v1alpha1.AzureUSGovernment:
		config.Cloud = cloud.AzureGovernment
	default:
	}
	if ref := k.CredentialsSecretRef; ref != nil {
		if config.Identity, err = parseSecret(in.Secrets, *ref, azure.ParseIdentity); err != nil {
			return nil, err
		}
	}
	b, err := azure.New(config)
	if err != nil {
		return nil, err
	}
	return b, nil
}
