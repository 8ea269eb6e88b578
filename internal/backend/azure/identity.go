package azure

import (
	"errors"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"sigs.k8s.io/yaml"
)

// Identity says who we are, in the words of ExternalDNS's azure.json. The zero
// value is the workload identity of the Pod.
type Identity struct {
	TenantID     string `json:"tenantId"`
	ClientID     string `json:"aadClientId"`
	ClientSecret string `json:"aadClientSecret"`
	// Workload uses the Pod's token, perhaps for another tenant or client than the Pod's own.
	Workload bool `json:"useWorkloadIdentityExtension"`
	// Managed uses the node's identity, or the one with the client ID ManagedID.
	Managed   bool   `json:"useManagedIdentityExtension"`
	ManagedID string `json:"userAssignedIdentityID"`
}

// ParseIdentity reads an azure.json. Its errors do not quote it.
func ParseIdentity(secret []byte) (id Identity, _ error) {
	if yaml.Unmarshal(secret, &id) != nil {
		return Identity{}, errors.New("it is not the JSON of an azure.json")
	}
	// That is how the file on an AKS node says that there is no secret.
	if id.ClientSecret == "msi" {
		id.ClientID, id.ClientSecret = "", ""
	}
	if id.ClientSecret != "" && (id.TenantID == "" || id.ClientID == "") || id.ClientSecret == "" && !id.Workload && !id.Managed {
		return Identity{}, errors.New("give it tenantId, aadClientId and aadClientSecret, or useWorkloadIdentityExtension, or useManagedIdentityExtension")
	}
	return id, nil
}

func (id Identity) credential(options azcore.ClientOptions) (azcore.TokenCredential, error) {
	switch {
	case id.ClientSecret != "":
		return azidentity.NewClientSecretCredential(id.TenantID, id.ClientID, id.ClientSecret, &azidentity.ClientSecretCredentialOptions{ClientOptions: options})
	case id.Managed && !id.Workload:
		managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
		if id.ManagedID != "" {
			managed.ID = azidentity.ClientID(id.ManagedID)
		}
		return azidentity.NewManagedIdentityCredential(managed)
	}
	credential, err := azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions: options, TenantID: id.TenantID, ClientID: id.ClientID,
	})
	if err != nil {
		return nil, fmt.Errorf("set credentialsSecretRef, or give Zonesmith a workload identity: %w", err)
	}
	return credential, nil
}
