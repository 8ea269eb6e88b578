package config_test

import (
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin/config"
)

func TestParseRangesKeepsTheSoundOnes(t *testing.T) {
	for cidr, want := range map[v1alpha1.CIDR]string{"10.0.0.1/24": "listed already", "010.1.0.0/24": "not a range"} {
		ranges, err := config.ParseRanges(&v1alpha1.NearAnswers{Ranges: []v1alpha1.ClientRange{{CIDR: "10.0.0.0/24"}, {CIDR: cidr}, {CIDR: "fd00::/8"}}})
		if len(ranges) != 2 || err == nil || !strings.HasPrefix(err.Error(), "nearAnswers.ranges[1]: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: %v, %v", cidr, ranges, err)
		}
	}
}
