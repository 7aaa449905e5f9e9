package config

import (
	"reflect"
	"strings"
)

// suggest ends the warning for an unknown key with the likeliest meaning: a
// sibling that it misspells or shortens, or else a key at another depth.
func suggest(name string, siblings []field, root reflect.Value) string {
	name = strings.ToLower(name[:min(len(name), 100)])
	near, least := "", max(2, len(name)/3)+1
	names := make([]string, len(siblings))
	for i, f := range siblings {
		names[i] = f.name
		distance := editDistance(name, f.name)
		if len(name) > 2 && strings.Contains(f.name, name) {
			distance = min(distance, 1)
		}
		if distance < least && distance < len(name) {
			near, least = f.key, distance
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
