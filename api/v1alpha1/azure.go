package v1alpha1

// AzureBackend is the zone in Azure that is named as the domain.
type AzureBackend struct {
	// SubscriptionID is that of the subscription that has the zone.
	//
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`
	SubscriptionID string `json:"subscriptionID"`

	// ResourceGroup is the one that has the zone.
	//
	// +kubebuilder:validation:MaxLength=90
	// +kubebuilder:validation:Pattern=`^[-\p{L}\p{N}_.()]*[-\p{L}\p{N}_()]$`
	ResourceGroup string `json:"resourceGroup"`

	// Private selects Azure Private DNS.
	//
	// +optional
	Private bool `json:"private,omitempty"`

	// Cloud is the one that has the subscription. The default is Public.
	//
	// +optional
	Cloud AzureCloud `json:"cloud,omitempty"`

	// CredentialsSecretRef holds an azure.json, as ExternalDNS reads it. The default
	// is the workload identity.
	//
	// +optional
	CredentialsSecretRef *SecretKeyRef `json:"credentialsSecretRef,omitempty"`
}

// AzureCloud is one of Azure's separate clouds.
//
// +kubebuilder:validation:Enum=Public;China;USGovernment
type AzureCloud string

// Azure's clouds.
const (
	AzurePublic       AzureCloud = "Public"
	AzureChina        AzureCloud = "China"
	AzureUSGovernment AzureCloud = "USGovernment"
)
