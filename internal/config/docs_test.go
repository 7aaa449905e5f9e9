package config

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

var referenceRow = regexp.MustCompile("(?m)^\\| `([a-z_.\\[\\]]+)` \\| (?:`([^`]*)` )?\\| (?:`([A-Z_]+)` )?\\|")

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestReferenceGivesEveryKeyItsDefaultAndVariable(t *testing.T) {
	type row struct{ value, variable string }
	rows := map[string]row{}
	for _, m := range referenceRow.FindAllStringSubmatch(read(t, "docs/config.md"), -1) {
		rows[strings.ReplaceAll(m[1], "[]", "[0]")] = row{strings.Trim(m[2], "[]"), m[3]}
	}
	cfg := setup{file: "network: {endpoints: [{url: 'http://node'}]}\nalerts: {webhooks: ['http://pager']}"}.load(t)
	cfg.Network.Endpoints[0].URL, cfg.DataDir = "", ""
	cfg.Alerts.Webhooks[0] = AlertWebhook{}
	walk(reflect.ValueOf(cfg), "", func(f field) {
		section := f.value.Kind() == reflect.Struct || f.key == "network.endpoints" || f.key == "alerts.webhooks"
		if section || strings.HasPrefix(f.key, "events") || strings.HasPrefix(f.key, "wallets") || f.key == "sinks" {
			return
		}
		row, listed := rows[f.key]
		delete(rows, f.key)
		documented := reflect.New(f.value.Type()).Elem()
		if row.value != "" {
			setScalar(documented, row.value)
		}
		if !listed || row.variable != f.tag.Get("env") || !reflect.DeepEqual(documented.Interface(), f.value.Interface()) {
			t.Errorf("docs/config.md needs the row: | `%s` | `%v` | `%s` |", f.key, f.value, f.tag.Get("env"))
		}
	})
	for key := range rows {
		t.Errorf("docs/config.md lists %s, which is no key", key)
	}
}

func TestExampleLoadsAndShowsTheDefaults(t *testing.T) {
	example := read(t, "config.example.yml")
	asShipped := setup{file: example}.load(t)
	same(t, "uses the private database", asShipped.Database.Given, false)

	commentedKey := regexp.MustCompile(`(?m)^( *)# ( *[a-z_]+:)`)
	uncommented := setup{file: commentedKey.ReplaceAllString(example, "$1$2")}.load(t)
	asShipped.Database.Given = true
	same(t, "with every key uncommented", uncommented, asShipped)
}
