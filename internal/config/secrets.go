package config

import (
	"encoding/base64"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// minKeyLength tells a key in a URL from a word such as "api" or "v3", which
// cannot be struck from the log without making it unreadable.
const minKeyLength = 8

// Secrets lists the texts that must reach no output: passwords, tokens, header
// values, and what may be a key in a URL's user, path or query. The redactor
// adds their escaped spellings.
func (cfg *Config) Secrets() []string {
	var secrets []string
	walk(reflect.ValueOf(cfg), "", func(f field) {
		if h, ok := f.value.Interface().(Headers); ok {
			secrets = append(secrets, headerSecrets(h)...)
			return
		}
		for _, s := range stringsIn(f.value) {
			switch f.tag.Get("secret") {
			case "value":
				secrets = append(secrets, s)
			case "url":
				secrets = append(secrets, urlSecrets(s)...)
			case "dsn":
				secrets = append(secrets, dsnSecrets(s)...)
			}
		}
	})
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(s string) bool { return s == "" })
}

func stringsIn(v reflect.Value) []string {
	var all []string
	switch v.Kind() {
	case reflect.String:
		all = append(all, v.String())
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			all = append(all, stringsIn(item)...)
		}
	default:
	}
	return all
}

func headerSecrets(h Headers) []string {
	var secrets []string
	for name, value := range h {
		// These carry public words, such as "archive", that also name endpoints.
		if containsFold([]string{"lava-extension", "accept", "content-type"}, name) {
			continue
		}
		secrets = append(secrets, value)
		if _, credentials, ok := strings.Cut(value, " "); ok && len(credentials) >= minKeyLength {
			secrets = append(secrets, credentials)
		}
	}
	return secrets
}

func urlSecrets(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return []string{address}
	}
	parts := append(strings.Split(u.Path, "/"), u.User.Username(), u.RawQuery)
	for name, values := range u.Query() {
		parts = append(parts, values...)
		if values[0] == "" {
			parts = append(parts, name)
		}
	}
	parts = slices.DeleteFunc(parts, func(s string) bool { return len(s) < minKeyLength })
	if u.User == nil {
		return parts
	}
	password, _ := u.User.Password()
	basicAuth := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
	return append(parts, password, basicAuth)
}

func dsnSecrets(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return []string{address}
	}
	password, _ := u.User.Password()
	return []string{password, u.Query().Get("password"), u.Query().Get("sslpassword")}
}
