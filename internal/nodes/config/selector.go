package config

import (
	"fmt"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Selector is written as labels, like a Pod's nodeSelector, or with matchLabels
// and matchExpressions. An empty one selects every Node.
type Selector struct {
	labels.Selector `yaml:"-"`
	// Written is kept for printing.
	Written longSelector `yaml:",inline"`
}

type longSelector struct {
	MatchLabels      map[string]string `yaml:"matchLabels,omitempty"`
	MatchExpressions []struct {
		Key      string                       `yaml:"key"`
		Operator metav1.LabelSelectorOperator `yaml:"operator"`
		Values   []string                     `yaml:"values,omitempty"`
	} `yaml:"matchExpressions,omitempty"`
}

func (s *Selector) read(node *yaml.Node) error {
	var long longSelector
	err := decode(node, &long.MatchLabels)
	if err != nil {
		long = longSelector{}
		if err := decode(node, &long); err != nil {
			return err
		}
	}
	s.Written = long
	selector := metav1.LabelSelector{MatchLabels: long.MatchLabels}
	for _, e := range long.MatchExpressions {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement(e))
	}
	if s.Selector, err = metav1.LabelSelectorAsSelector(&selector); err != nil {
		return fmt.Errorf("line %d: nodeSelector: %w", node.Line, err)
	}
	return nil
}
