package config

import (
	"net/url"
	"reflect"
	"slices"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
)

// minKeyLength tells a key in a URL from a word such as "api" or "v3", which
// cannot be struck from the log without making it unreadable.
const minKeyLength = 8

// plainWords are long enough for keys, but stand in every URL that some services give out.
var plainWords = []string{"services", "webhooks", "heartbeat"}

// Secrets lists the texts that must reach no output: passwords, tokens, header
// values, and what may be a key in a URL's user, path or query. The redactor
// adds their escaped spellings.
func (cfg *Config) Secrets() []string {
	var secrets []string
	shown := cfg.shownNames()
	walk(reflect.ValueOf(cfg), "", func(f field) {
		if h, ok := f.value.Interface().(Headers); ok {
			secrets = append(secrets, redact.SecretsInHeaders(h, minKeyLength)...)
			return
		}
		for _, s := range stringsIn(f.value) {
			switch f.tag.Get("secret") {
			case "value":
				secrets = append(secrets, s)
			case "url":
				secrets = append(secrets, urlSecrets(s, shown)...)
			case "dsn":
				secrets = append(secrets, dsnSecrets(s)...)
			}
		}
	})
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(s string) bool { return s == "" })
}

// shownNames lists what the screens call the chain and whatever has a URL.
func (cfg *Config) shownNames() []string {
	names := []string{cfg.Network.ChainID}
	for _, e := range cfg.Network.Endpoints {
		names = append(names, e.Name)
	}
	for _, p := range cfg.Wallets.Providers {
		names = append(names, p.Name, p.Type)
	}
	for _, p := range cfg.Wallets.Prices {
		names = append(names, p.Type)
	}
	for _, s := range cfg.AllSinks() {
		names = append(names, s.Name)
	}
	return names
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

func urlSecrets(address string, shown []string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return []string{address}
	}
	return slices.DeleteFunc(redact.SecretsInURL(u, minKeyLength, shown...), func(part string) bool { return slices.Contains(plainWords, part) })
}

func dsnSecrets(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return []string{address}
	}
	password, _ := u.User.Password()
	return []string{password, u.Query().Get("password"), u.Query().Get("sslpassword")}
}
