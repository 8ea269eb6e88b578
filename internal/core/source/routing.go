package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Only the form of these is judged. AWS knows which exist, and adds to them.
var (
	zoneIDForm      = regexp.MustCompile(`^[A-Z0-9]{1,32}$`)
	healthCheckForm = regexp.MustCompile(`^[a-z0-9-]{1,64}$`)
	regionForm      = regexp.MustCompile(`^[a-z]{2,8}(-[a-z0-9]{1,16}){2,5}$`)
	failoverForm    = regexp.MustCompile(`^(PRIMARY|SECONDARY)$`)
	continentForm   = regexp.MustCompile(`^(AF|AN|AS|EU|NA|OC|SA)$`)
	countryForm     = regexp.MustCompile(`^([A-Z]{2}|\*)$`)
	subdivisionForm = regexp.MustCompile(`^[A-Z0-9]{1,3}$`)
)

func (r *providerReader) zoneID(key string) string {
	spell := func(text string) string { return strings.ToUpper(strings.TrimPrefix(text, "/hostedzone/")) }
	return r.code(key, spell, zoneIDForm, "give a hosted zone's ID, such as Z2FDTNDATAQYW2")
}

func (r *providerReader) region(key string) string {
	return r.code(key, strings.ToLower, regionForm, "give a name such as us-east-1")
}

// routing returns the one policy that is asked for, if any is.
func (r *providerReader) routing() record.Routing {
	asked := slices.DeleteFunc([]record.Routing{r.weighted(), r.latency(), r.failover(), r.geolocation(), r.geoproximity(), r.multiValue()},
		func(routing record.Routing) bool { return routing.Policy == "" })
	if len(asked) > 1 {
		r.fail(fmt.Errorf("the aws-* annotations ask for both %s and %s routing; keep one", asked[0].Policy, asked[1].Policy))
	}
	routing := cmp.Or(asked...)
	routing.HealthCheckID = r.code(v1alpha1.AnnotationAWSHealthCheckID, strings.ToLower, healthCheckForm, "give a health check's ID")
	return routing
}

func (r *providerReader) weighted() record.Routing {
	if weight := r.integer(v1alpha1.AnnotationAWSWeight, 0, 255); weight != nil {
		return record.Routing{Policy: record.Weighted, Weight: *weight}
	}
	return record.Routing{}
}

func (r *providerReader) latency() record.Routing {
	if region := r.region(v1alpha1.AnnotationAWSRegion); region != "" {
		return record.Routing{Policy: record.Latency, Region: region}
	}
	return record.Routing{}
}

func (r *providerReader) failover() record.Routing {
	if role := r.code(v1alpha1.AnnotationAWSFailover, strings.ToUpper, failoverForm, "write PRIMARY or SECONDARY"); role != "" {
		return record.Routing{Policy: record.Failover, Primary: role == "PRIMARY"}
	}
	return record.Routing{}
}

func (r *providerReader) geolocation() record.Routing {
	continent := r.code(v1alpha1.AnnotationAWSGeolocationContinent, strings.ToUpper, continentForm, "write AF, AN, AS, EU, NA, OC or SA")
	country := r.code(v1alpha1.AnnotationAWSGeolocationCountry, strings.ToUpper, countryForm, `give a two-letter code, or "*" for everywhere else`)
	subdivision := r.code(v1alpha1.AnnotationAWSGeolocationSubdivision, strings.ToUpper, subdivisionForm, "give a code such as WA")
	switch {
	case continent != "": // It wins, as in ExternalDNS.
		return record.Routing{Policy: record.Geolocation, Continent: continent}
	case country != "":
		return record.Routing{Policy: record.Geolocation, Country: country, Subdivision: subdivision}
	case subdivision != "":
		r.fail(errors.New("aws-geolocation-subdivision-code needs aws-geolocation-country-code; add it"))
	}
	return record.Routing{}
}

func (r *providerReader) geoproximity() record.Routing {
	bias := r.integer(v1alpha1.AnnotationAWSGeoproximityBias, -99, 99)
	routing := record.Routing{
		Policy:         record.Geoproximity,
		Region:         r.region(v1alpha1.AnnotationAWSGeoproximityRegion),
		LocalZoneGroup: r.region(v1alpha1.AnnotationAWSGeoproximityLocalZoneGroup),
		Coordinates:    take(r, v1alpha1.AnnotationAWSGeoproximityCoordinates, record.ParseCoordinates),
		Bias:           int8(ptr.Deref(bias, 0)),
	}
	places := slices.DeleteFunc([]string{routing.Region, routing.LocalZoneGroup, routing.Coordinates}, func(place string) bool { return place == "" })
	if len(places) == 1 {
		return routing
	}
	if len(places) > 1 || bias != nil {
		r.fail(errors.New("geoproximity routing needs one place; give one of aws-geoproximity-region, -local-zone-group and -coordinates"))
	}
	return record.Routing{}
}

// multiValue is asked for by the key alone, as in ExternalDNS.
func (r *providerReader) multiValue() record.Routing {
	_, present := r.unread[v1alpha1.AnnotationAWSMultiValueAnswer]
	if text := r.text(v1alpha1.AnnotationAWSMultiValueAnswer); present && !strings.EqualFold(text, "false") {
		return record.Routing{Policy: record.MultiValue}
	}
	return record.Routing{}
}
