package audit

import (
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// claimable are the services at which any customer can register a name that another has given up,
// and at which a free name gives NXDOMAIN. The project can-i-take-over-xyz keeps track of these.
var claimable = map[string][]record.Name{
	"AWS Elastic Beanstalk": {"elasticbeanstalk.com"},
	"Discourse":             {"trydiscourse.com"},
	"Azure": {
		"azure-api.net", "azurecontainer.io", "azurecr.io", "azuredatalakestore.net", "azureedge.net", "azurehdinsight.net",
		"azurewebsites.net", "blob.core.windows.net", "cloudapp.azure.com", "cloudapp.net", "database.windows.net",
		"redis.cache.windows.net", "search.windows.net", "servicebus.windows.net", "trafficmanager.net", "visualstudio.com",
	},
}

// riskOf ranks a name that does not exist by the service that it belongs to.
func riskOf(missing record.Name) (_ Risk, why string) {
	for service, domains := range claimable {
		if slices.ContainsFunc(domains, missing.Within) {
			return High, "any customer of " + service + " can register it"
		}
	}
	// A classic balancer is under REGION.elb.amazonaws.com, and a network balancer under elb.REGION.amazonaws.com.
	if missing.Within("cloudfront.net") || missing.Within("amazonaws.com") && strings.Contains(string(missing), ".elb.") {
		return Low, "AWS gives it to nobody else"
	}
	return Medium, "whoever runs its domain decides who gets it"
}
