package config

import (
	"errors"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"
)

// Where keeps the rows that have, for each of its attribute keys, one of the values.
// It is stored with the declaration.
type Where map[string]Values

// Values is one value, or a list of them. A comma does not separate them, since coins hold commas.
type Values []string

// Limits on a Where.
const (
	MaxWhereKeys   = 20
	MaxWhereValues = 10_000
)

// UnmarshalYAML implements yaml.Unmarshaler. A number or a boolean is the text that was written.
func (v *Values) UnmarshalYAML(n *yaml.Node) error {
	items := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		items = n.Content
	}
	for _, item := range items {
		item = resolve(item)
		if item.Kind != yaml.ScalarNode || isNull(item) {
			return errors.New(`want a value or a list of values, such as [ETH1, NEAR]; write an empty one as ""`)
		}
		*v = append(*v, item.Value)
	}
	return nil
}

// Within reports whether every row that w keeps is one that other keeps.
func (w Where) Within(other Where) bool {
	for key, accepted := range other {
		own, tested := w[key]
		if !tested || slices.ContainsFunc(own, func(value string) bool { return !slices.Contains(accepted, value) }) {
			return false
		}
	}
	return true
}

func (w Where) validate(c *checker, key string) {
	if len(w) > MaxWhereKeys {
		c.fail(key, "tests %d keys; at most %d are accepted", len(w), MaxWhereKeys)
		return
	}
	for _, attribute := range slices.Sorted(maps.Keys(w)) {
		switch n := len(w[attribute]); {
		case n == 0:
			c.fail(join(key, attribute), "has no value, so it would keep no row; give one, or a list")
		case n > MaxWhereValues:
			c.fail(join(key, attribute), "lists %d values; at most %d are accepted", n, MaxWhereValues)
		}
	}
}
