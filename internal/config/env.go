package config

import (
	"reflect"
	"strings"
)

// applyEnv sets the keys that have a variable. An empty variable counts as unset, one that cannot
// be parsed is ignored with a warning, and a boolean is true only for 1 or true.
func (cfg *Config) applyEnv(c *checker, getenv func(string) string) {
	walk(reflect.ValueOf(cfg), "", func(f field) {
		name := f.tag.Get("env")
		if name == "" || getenv(name) == "" {
			return
		}
		value := getenv(name)
		if f.tag.Get("secret") != "value" {
			value = strings.TrimSpace(value)
		}
		if f.value.Kind() == reflect.Bool {
			on := containsFold([]string{"1", "true"}, value)
			if !on && !containsFold([]string{"0", "false"}, value) {
				c.warn("", "%s: got %q, which counts as false; want true or false", name, value)
			}
			f.value.SetBool(on)
		} else if want := setScalar(f.value, value); want != "" {
			c.warn("", "%s is ignored: %s", name, mismatch(value, want, f.secret()))
			return
		}
		c.origins[f.key] = name
	})
	cfg.Network.applyEnv(c, getenv)
}
