package config

import (
	"reflect"
	"strings"
)

// suggest ends the warning for an unknown key. A misspelling of a sibling is the
// likeliest cause, then a right name at the wrong depth, then a shortened name.
func suggest(name string, siblings []field, root reflect.Value) string {
	name = strings.ToLower(name[:min(len(name), 100)])
	best, least := "", max(2, len(name)/3)+1
	for _, f := range siblings {
		if d := editDistance(name, f.name); d < least && d < len(name) {
			best, least = f.key, d
		}
	}
	exact := ""
	walk(root, "", func(f field) {
		if exact == "" && (f.name == name || f.key == name) {
			exact = f.key
		}
	})
	if exact != "" && least > 1 {
		return "; did you mean " + exact + "? Each part of that name is a level of indentation"
	}
	names := make([]string, len(siblings))
	for i, f := range siblings {
		names[i] = f.name
		if best == "" && len(name) > 2 && (strings.Contains(f.name, name) || strings.Contains(name, f.name)) {
			best = f.key
		}
	}
	switch {
	case best != "":
		return "; did you mean " + best + "?"
	case len(names) > 0:
		return "; the keys here are " + strings.Join(names, ", ")
	default:
		return ""
	}
}

// editDistance counts the bytes to insert, delete or replace to turn a into b.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
