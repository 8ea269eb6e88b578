package zonefile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// cli53Prefix starts the comment in which cli53 keeps a record's routing policy.
const cli53Prefix = "AWS routing="

var cli53Pair = regexp.MustCompile(`(\w+)=("(?:[^"\\]|\\.)*"|\S+)`)

var cli53Keys = map[string]string{
	"identifier":      v1alpha1.AnnotationSetIdentifier,
	"weight":          v1alpha1.AnnotationAWSWeight,
	"region":          v1alpha1.AnnotationAWSRegion,
	"failover":        v1alpha1.AnnotationAWSFailover,
	"continentCode":   v1alpha1.AnnotationAWSGeolocationContinent,
	"countryCode":     v1alpha1.AnnotationAWSGeolocationCountry,
	"subdivisionCode": v1alpha1.AnnotationAWSGeolocationSubdivision,
	"healthCheckId":   v1alpha1.AnnotationAWSHealthCheckID,
}

// readCLI53Comment reads `AWS routing="WEIGHTED" weight=90 identifier="blue"`.
func readCLI53Comment(rec *fileRecord, comment string) error {
	for _, m := range cli53Pair.FindAllStringSubmatch(comment, -1) {
		key, value := m[1], m[2]
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		switch annotation, known := cli53Keys[key]; {
		case known:
			rec.annotations.set(annotation, value)
		case key != "routing":
			return fmt.Errorf("no annotation stands for the %.40s in its comment", key)
		case value == "MULTIVALUE":
			rec.annotations.set(v1alpha1.AnnotationAWSMultiValueAnswer, "true")
		}
	}
	return nil
}

// readCLI53Alias reads the data of "www 86400 AWS ALIAS A lb.example.net. Z35SXDOTRQ7X7K false".
func (r *reader) readCLI53Alias(rec *fileRecord, data []field, origin string) error {
	if len(data) != 4 {
		return errors.New("an alias needs a type, a target, a hosted zone, and true or false")
	}
	hostedZone := data[2].text
	if hostedZone == "$self" {
		hostedZone = ""
	}
	return r.readAlias(rec, record.Type(strings.ToUpper(data[0].text)), data[1], hostedZone, data[3].text, origin)
}
