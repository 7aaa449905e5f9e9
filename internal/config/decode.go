package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// maxValues bounds the work that aliases can multiply.
const maxValues = 100_000

// decoder maps parsed YAML onto structs. It replaces yaml.v3's own mapping
// to keep each key's line, to report all faults by key, and to take quoted numbers.
type decoder struct {
	*checker
	file   string
	root   reflect.Value
	budget int // The values that may still be read.
}

func (d *decoder) at(n *yaml.Node) string { return fmt.Sprintf("%s:%d", d.file, n.Line) }

func (d *decoder) refuse(n *yaml.Node, key, message string) {
	addMessage(&d.problems, d.at(n), key, message)
}

// resolve follows an alias.
func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func (d *decoder) decode(n *yaml.Node, v reflect.Value, key string, secret bool) {
	d.budget--
	if d.budget < 0 {
		return
	}
	n = resolve(n)
	hasOwnTag := !strings.HasPrefix(n.ShortTag(), "!!")
	isOnlyAnAnchor := n.Anchor != "" && n.Value == "" && n.Style == 0
	if n.Kind == yaml.ScalarNode && (hasOwnTag || isOnlyAnAnchor) {
		d.refuse(n, key, "YAML does not read a value that starts with ! or & as text; put it in quotes")
		return
	}
	if isNull(n) {
		return
	}
	if key != "" && !d.given(key) {
		d.origins[key] = d.at(n)
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if u, ok := v.Addr().Interface().(yaml.Unmarshaler); ok {
		if err := u.UnmarshalYAML(n); err != nil {
			d.refuse(n, key, err.Error())
		}
		return
	}
	switch {
	case n.Kind == yaml.ScalarNode:
		d.scalar(n, v, key, secret)
	case n.Kind == yaml.MappingNode && v.Kind() == reflect.Struct:
		d.structure(n, v, key)
	case n.Kind == yaml.MappingNode && v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, p := range d.pairs(n, key) {
			item := reflect.New(v.Type().Elem()).Elem()
			d.decode(p.value, item, join(key, p.key.Value), secret)
			v.SetMapIndex(reflect.ValueOf(p.key.Value).Convert(v.Type().Key()), item)
		}
	case n.Kind == yaml.SequenceNode && v.Kind() == reflect.Slice:
		items := slices.DeleteFunc(slices.Clone(n.Content), isNull)
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode(item, v.Index(i), fmt.Sprintf("%s[%d]", key, i), secret)
		}
	case n.Kind == yaml.SequenceNode:
		d.refuse(n, key, "got a list; want "+describe(v))
	default:
		d.refuse(n, key, "got keys and values; want "+describe(v))
	}
}

func (d *decoder) scalar(n *yaml.Node, v reflect.Value, key string, secret bool) {
	if n.Style == 0 && strings.IndexAny(n.Value, "“”„‘’") == 0 {
		d.refuse(n, key, `starts with a curly quote, which YAML takes as part of the value; use "`)
		return
	}
	if want := setScalar(v, n.Value); want != "" {
		// Text in place of a section is often a URL or a line with its password.
		section := slices.Contains([]reflect.Kind{reflect.Struct, reflect.Slice, reflect.Map}, v.Kind())
		d.refuse(n, key, mismatch(n.Value, want, secret || section))
	}
}

func (d *decoder) structure(n *yaml.Node, v reflect.Value, key string) {
	fields := fieldsOf(v, key)
	for _, p := range d.pairs(n, key) {
		name := p.key.Value
		if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
			d.decode(p.value, fields[i].value, fields[i].key, fields[i].secret())
		} else if strings.ContainsRune(name, '\u00a0') {
			d.refuse(p.key, key, noBreakSpace)
		} else if !strings.HasPrefix(name, "x-") && len(d.warnings) < maxMessages {
			// Without a space after its colon, a key swallows its value.
			name, _, _ = strings.Cut(name, ":")
			addMessage(&d.warnings, d.at(p.key), join(key, name), "unknown key, ignored"+suggest(name, fields, d.root))
		}
	}
}

type pair struct{ key, value *yaml.Node }

// pairs lists a mapping's entries, followed by those that "<<" merges in and it does not set itself.
func (d *decoder) pairs(n *yaml.Node, key string) []pair {
	d.budget -= 1 + len(n.Content)
	if d.budget < 0 {
		return nil
	}
	var own, merged []pair
	lines := map[string]int{}
	for kv := range slices.Chunk(n.Content, 2) {
		p := pair{resolve(kv[0]), kv[1]}
		if p.key.Tag == "!!merge" {
			merged = append(merged, d.merge(resolve(p.value), key)...)
		} else if first, twice := lines[p.key.Value]; twice {
			d.refuse(p.key, join(key, p.key.Value), fmt.Sprintf("already set on line %d; keep one of the two", first))
		} else {
			own = append(own, p)
			lines[p.key.Value] = p.key.Line
		}
	}
	for _, p := range merged {
		if _, set := lines[p.key.Value]; !set {
			own = append(own, p)
			lines[p.key.Value] = p.key.Line
		}
	}
	return own
}

func (d *decoder) merge(n *yaml.Node, key string) []pair {
	sources := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		sources = n.Content
	}
	var merged []pair
	for _, source := range sources {
		source = resolve(source)
		if source.Kind != yaml.MappingNode {
			d.refuse(source, key, "<< takes an alias of keys and values")
			continue
		}
		merged = append(merged, d.pairs(source, key)...)
		if d.budget < 0 {
			return nil
		}
	}
	return merged
}
