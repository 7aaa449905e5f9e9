package config

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// setScalar parses s into v. If it cannot, it leaves v alone and returns what
// it wants instead. Quoted and bare YAML values and variables all come this way.
func setScalar(v reflect.Value, s string) (want string) {
	if u, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if err := u.UnmarshalText([]byte(s)); err != nil {
			return fmt.Sprintf("a valid value (%v)", err)
		}
		return ""
	}
	word := strings.TrimSpace(s)
	switch {
	case v.Kind() == reflect.String:
		v.SetString(s)
	case v.Kind() == reflect.Bool && containsFold([]string{"true", "yes", "y", "on", "1"}, word):
		v.SetBool(true)
	case v.Kind() == reflect.Bool && containsFold([]string{"false", "no", "n", "off", "0"}, word):
		v.SetBool(false)
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, err := time.ParseDuration(word)
		if err != nil {
			return describe(v)
		}
		v.SetInt(int64(d))
	case v.CanInt():
		n, err := parseInt(word)
		if err != nil || v.OverflowInt(n) {
			return describe(v)
		}
		v.SetInt(n)
	case v.CanUint():
		n, err := parseInt(word)
		if err != nil || n < 0 || v.OverflowUint(uint64(n)) {
			return describe(v)
		}
		v.SetUint(uint64(n))
	case v.CanFloat():
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return describe(v)
		}
		v.SetFloat(n)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.String:
		items := splitList(s)
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			v.Index(i).SetString(item)
		}
	default:
		return describe(v)
	}
	return ""
}

var exponent = regexp.MustCompile(`^([-+]?\d+)[eE]\+?(1?\d)$`)

// parseInt takes 4311086, 4_311_086, 4e6 and 0x10. A leading zero is not octal,
// and 4.311 is refused, since its writer may have meant thousands.
func parseInt(s string) (int64, error) {
	if strings.HasPrefix(s, "0x") {
		return strconv.ParseInt(s, 0, 64)
	}
	s = strings.ReplaceAll(s, "_", "")
	if m := exponent.FindStringSubmatch(s); m != nil {
		zeros, _ := strconv.Atoi(m[2])
		s = m[1] + strings.Repeat("0", zeros)
	}
	return strconv.ParseInt(s, 10, 64)
}

func splitList(s string) []string {
	var items []string
	for item := range strings.SplitSeq(s, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// describe says what a value of v's type looks like.
func describe(v reflect.Value) string {
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		return "a duration with its unit, such as 500ms, 30s, 10m or 24h"
	case v.CanInt() || v.CanUint():
		return "a whole number, without separators"
	case v.CanFloat():
		return "a number such as 10 or 0.5"
	case v.Kind() == reflect.Bool:
		return "true or false"
	case v.Kind() == reflect.Slice:
		return `a list, with "- " before each item`
	case v.Kind() == reflect.Struct || v.Kind() == reflect.Map:
		return `indented "key: value" lines, with a space after each colon`
	default:
		return "text, in quotes if it holds punctuation"
	}
}

func mismatch(got, want string, secret bool) string {
	if secret {
		return "want " + want
	}
	return fmt.Sprintf("got %.60q; want %s", got, want)
}
