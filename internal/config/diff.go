package config

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Change is one difference between two configs. It holds no secret.
type Change struct {
	// Key has a list's item by its name: "network.endpoints[archive].rate_limit".
	Key string
	// What is "4 → 8", or one of the words below.
	What string
}

const (
	added     = "added"
	removed   = "removed"
	changed   = "changed" // of a secret, or a value too long to show
	reordered = "reordered"

	longestShown = 60
)

// Diff lists what differs, in the order of the manual.
func Diff(from, to *Config) []Change {
	changes := diff("", reflect.ValueOf(*from), reflect.ValueOf(*to), false)
	if from.Database.Given != to.Database.Given {
		changes = append(changes, Change{"database", changed})
	}
	return changes
}

func diff(key string, from, to reflect.Value, secret bool) (changes []Change) {
	t := from.Type()
	switch {
	case reflect.DeepEqual(from.Interface(), to.Interface()):
	case t.Kind() == reflect.Struct && len(fieldsOf(from, key)) > 0:
		now := fieldsOf(to, key)
		for i, f := range fieldsOf(from, key) {
			changes = append(changes, diff(f.key, f.value, now[i].value, f.secret())...)
		}
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct:
		return diffItems(key, from, to)
	case (t.Kind() == reflect.Slice || t.Kind() == reflect.Map) && from.Len()+to.Len() == 0:
	case secret || t.Kind() == reflect.Map || t.Kind() == reflect.Struct:
		return []Change{{key, changed}}
	case max(len(show(from)), len(show(to))) > longestShown:
		return []Change{{key, changed}}
	default:
		return []Change{{key, show(from) + " → " + show(to)}}
	}
	return changes
}

func show(v reflect.Value) string {
	v = reflect.Indirect(v)
	if !v.IsValid() {
		return "none"
	}
	return cmp.Or(text.Clean(fmt.Sprint(v.Interface())), "none")
}

func diffItems(key string, from, to reflect.Value) (changes []Change) {
	before, after := labels(from), labels(to)
	var places []int // in before, of the items that stay
	for i, label := range after {
		itemKey := key + "[" + label + "]"
		if was := slices.Index(before, label); was >= 0 {
			changes = append(changes, diff(itemKey, from.Index(was), to.Index(i), false)...)
			places = append(places, was)
		} else {
			changes = append(changes, Change{itemKey, added})
		}
	}
	for _, label := range before {
		if !slices.Contains(after, label) {
			changes = append(changes, Change{key + "[" + label + "]", removed})
		}
	}
	if !slices.IsSorted(places) {
		changes = append(changes, Change{key, reordered})
	}
	return changes
}

// labels names each item of a list by its name or, without one, its type, host or folder.
func labels(list reflect.Value) (all []string) {
	count := map[string]int{}
	for _, item := range list.Seq2() {
		values := map[string]string{}
		for _, f := range fieldsOf(item, "") {
			if f.value.Kind() == reflect.String {
				values[f.name] = f.value.String()
			}
		}
		host := ""
		if u, err := url.Parse(values["url"]); err == nil {
			host = u.Host
		}
		_, folder := filepath.Split(values["path"])
		label := text.Clean(cmp.Or(values["name"], values["type"], host, folder, "item"))
		count[label]++
		if count[label] > 1 {
			label = fmt.Sprintf("%s#%d", label, count[label])
		}
		all = append(all, label)
	}
	return all
}
