package v1alpha1

// Annotations for Route 53. Those of a routing policy need a set identifier, and a
// set has one policy.
const (
	// AnnotationAWSWeight is the set's share of the answers, from 0 to 255.
	AnnotationAWSWeight = Prefix + "aws-weight"
	// AnnotationAWSRegion asks for latency routing.
	AnnotationAWSRegion = Prefix + "aws-region"
	// AnnotationAWSFailover is PRIMARY or SECONDARY.
	AnnotationAWSFailover = Prefix + "aws-failover"
	// AnnotationAWSGeolocationContinent answers the clients of a continent.
	AnnotationAWSGeolocationContinent = Prefix + "aws-geolocation-continent-code"
	// AnnotationAWSGeolocationCountry answers those of a country, or with "*" the rest.
	AnnotationAWSGeolocationCountry = Prefix + "aws-geolocation-country-code"
	// AnnotationAWSGeolocationSubdivision narrows the country to a state.
	AnnotationAWSGeolocationSubdivision = Prefix + "aws-geolocation-subdivision-code"
	// AnnotationAWSGeoproximityRegion answers the clients nearest to a region.
	AnnotationAWSGeoproximityRegion = Prefix + "aws-geoproximity-region"
	// AnnotationAWSGeoproximityLocalZoneGroup answers those nearest to a Local Zone.
	AnnotationAWSGeoproximityLocalZoneGroup = Prefix + "aws-geoproximity-local-zone-group"
	// AnnotationAWSGeoproximityCoordinates answers those nearest to "latitude,longitude".
	AnnotationAWSGeoproximityCoordinates = Prefix + "aws-geoproximity-coordinates"
	// AnnotationAWSGeoproximityBias, from -99 to 99, narrows or widens that reach.
	AnnotationAWSGeoproximityBias = Prefix + "aws-geoproximity-bias"
	// AnnotationAWSMultiValueAnswer asks for multivalue answers, unless it is "false".
	AnnotationAWSMultiValueAnswer = Prefix + "aws-multi-value-answer"
	// AnnotationAWSHealthCheckID attaches a health check. It needs the zone's consent.
	AnnotationAWSHealthCheckID = Prefix + "aws-health-check-id"
	// AnnotationAWSEvaluateTargetHealth, if "false", keeps an alias answering when its
	// target is unhealthy.
	AnnotationAWSEvaluateTargetHealth = Prefix + "aws-evaluate-target-health"
	// AnnotationAWSTargetHostedZone is the ID of the zone that an alias points into.
	AnnotationAWSTargetHostedZone = Prefix + "aws-target-hosted-zone"
	// AnnotationAWSHostedZoneID keeps the names out of every other hosted zone.
	AnnotationAWSHostedZoneID = Prefix + "aws-hosted-zone-id"
)

// Annotations for other providers.
const (
	// AnnotationCloudflareProxied, "true" or "false", sends traffic through Cloudflare.
	AnnotationCloudflareProxied = Prefix + "cloudflare-proxied"
	// AnnotationCloudflareRecordComment is a comment on each record.
	AnnotationCloudflareRecordComment = Prefix + "cloudflare-record-comment"
	// AnnotationCloudflareTags lists tags, as "name:value,name:value".
	AnnotationCloudflareTags = Prefix + "cloudflare-tags"
	// AnnotationCloudflareCustomHostname lists custom host names. It needs the zone's consent.
	AnnotationCloudflareCustomHostname = Prefix + "cloudflare-custom-hostname"
	// AnnotationCloudflareRegionKey chooses regional services. It needs the zone's consent.
	AnnotationCloudflareRegionKey = Prefix + "cloudflare-region-key"
	// AnnotationAzureTags lists the record sets' tags, as "key=value,key=value".
	AnnotationAzureTags = Prefix + "azure-tags"
	// AnnotationPrefixWebhook begins the keys that are passed on to a webhook provider.
	// They need the zone's consent.
	AnnotationPrefixWebhook = Prefix + "webhook-"
)
