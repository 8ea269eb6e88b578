package rig

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Metrics is one scrape: the values by series, as in `zonesmith_zone_ready{reason="ZoneReady",zone="example"}`.
type Metrics map[string]float64

var sampleLine = regexp.MustCompile(`(?m)^(zonesmith_.*) (\S+)$`)

// Scrape reads Zonesmith's own metrics from its --metrics-address.
func Scrape(address netip.AddrPort) (Metrics, error) {
	client := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + address.String() + "/metrics")
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	metrics := Metrics{}
	for _, match := range sampleLine.FindAllStringSubmatch(string(text), -1) {
		if metrics[match[1]], err = strconv.ParseFloat(match[2], 64); err != nil {
			return nil, fmt.Errorf("read the sample %s: %w", match[0], err)
		}
	}
	return metrics, nil
}

// Sum adds up the series of a metric that have all these labels, each written as `zone="example"`.
func (m Metrics) Sum(name string, labels ...string) (sum float64) {
	for series, value := range m {
		metric, list, _ := strings.Cut(strings.TrimSuffix(series, "}"), "{")
		has := strings.Split(list, ",")
		if metric == name && !slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(has, label) }) {
			sum += value
		}
	}
	return sum
}
