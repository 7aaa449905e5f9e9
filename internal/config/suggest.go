package config

import (
	"reflect"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// suggest ends the warning for an unknown key with the likeliest meaning: a
// sibling that it misspells or shortens, or else a key at another depth.
func suggest(name string, siblings []field, root reflect.Value) string {
	name = strings.ToLower(name[:min(len(name), 100)])
	near := ""
	least := max(2, len(name)/3) + 1 // The edit distance to beat.
	names := make([]string, len(siblings))
	for i, f := range siblings {
		names[i] = f.name
		distance := text.EditDistance(name, f.name)
		if len(name) > 2 && strings.Contains(f.name, name) {
			distance = min(distance, 1)
		}
		if distance < least && distance < len(name) {
			near = f.key
			least = distance
		}
	}
	elsewhere := ""
	walk(root, "", func(f field) {
		if elsewhere == "" && (f.name == name || f.key == name) {
			elsewhere = f.key
		}
	})
	switch {
	case elsewhere != "" && least > 1:
		return "; did you mean " + elsewhere + "? Each part of that name is a level of indentation"
	case near != "":
		return "; did you mean " + near + "?"
	default:
		return "; the keys here are " + strings.Join(names, ", ")
	}
}
