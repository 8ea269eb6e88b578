// Package metrics declares every metric that Zonesmith exposes, and holds no values.
//
// To add one, declare a [Family] in families.go and list it in [Sections], from which
// "make generate" writes the reference. The component then either keeps a vector made
// from the family, or counts in its own way and is asked at each scrape:
//
//	monitor.Register(metrics.Collector(func(out metrics.Samples) {
//		out.Add(metrics.DNSQueries, float64(refused.Load()), "REFUSED")
//	}))
//
// A label's values must be bounded: a zone is one, and a DNS name or a namespace is not.
package metrics

import "github.com/prometheus/client_golang/prometheus"

// Type is a Prometheus metric type.
type Type string

// The types.
const (
	Counter   Type = "counter"
	Gauge     Type = "gauge"
	Histogram Type = "histogram"
)

// Family is one metric, with all of its series.
type Family struct {
	Name   string
	Type   Type
	Labels []string
	Help   string
	// Buckets are a histogram's upper bounds.
	Buckets []float64
}

// Counters returns a new vector of a counter family. The values given are those of
// its first labels, and the vector has the rest.
func (f Family) Counters(fixed ...string) *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: f.Name, Help: f.Help, ConstLabels: f.first(fixed)}, f.Labels[len(fixed):])
}

// Histograms is Counters for a histogram family.
func (f Family) Histograms(fixed ...string) *prometheus.HistogramVec {
	opts := prometheus.HistogramOpts{Name: f.Name, Help: f.Help, ConstLabels: f.first(fixed), Buckets: f.Buckets}
	return prometheus.NewHistogramVec(opts, f.Labels[len(fixed):])
}

func (f Family) first(values []string) prometheus.Labels {
	labels := prometheus.Labels{}
	for i, value := range values {
		labels[f.Labels[i]] = value
	}
	return labels
}

// Collector is called at each scrape, perhaps twice at once. A series that it leaves
// out is gone, so none outlives what it is about.
type Collector func(Samples)

// Collect implements [prometheus.Collector].
func (c Collector) Collect(out chan<- prometheus.Metric) { c(out) }

// Describe implements [prometheus.Collector]. It promises no series, since they come and go.
func (Collector) Describe(chan<- *prometheus.Desc) {}

// Samples takes the series of one scrape. It may block, so hold no lock that a change needs.
type Samples chan<- prometheus.Metric

// Add gives one series of a counter or a gauge its value.
func (out Samples) Add(f Family, value float64, labels ...string) {
	kind := prometheus.GaugeValue
	if f.Type == Counter {
		kind = prometheus.CounterValue
	}
	desc := prometheus.NewDesc(f.Name, f.Help, f.Labels, nil)
	sample, err := prometheus.NewConstMetric(desc, kind, value, labels...)
	if err != nil {
		sample = prometheus.NewInvalidMetric(desc, err)
	}
	out <- sample
}

// Bool is the value of a gauge that says yes or no.
func Bool(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
