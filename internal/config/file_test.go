package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = `network:
  endpoints:
    - url: http://node:26657
      rate_limit: 2.5
indexer:
  start_height: 4000000
  earliest_mode: true
  handlers: [lava_relay_payment]
database:
  password: "0123"
snapshotters:
  supply:
    earliest_date: "2025-01-17"
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	want := setup{file: clean}.load(t)
	same(t, "clean", []any{want.Indexer.StartHeight, want.Database.Password, want.Snapshotters.Supply.EarliestDate.Time().Unix()}, []any{int64(4000000), "0123", int64(1737072000)})
	for name, file := range map[string]string{
		"byte-order mark":    "\ufeff" + clean,
		"mark, then comment": "\ufeff# note\n" + clean,
		"UTF-16":             utf16,
		"CRLF":               swap("\n", "\r\n"),
		"CR":                 swap("\n", "\r"),
		"trailing blanks":    swap("\n", " \t\n"),
		"tab after colon":    swap(": ", ":\t"),
		"quoted values":      swap("4000000", `" 4000000"`, "true", `'true'`, "2.5", `"2.5"`),
		"unquoted text":      swap(`"`, ""),
		"underscores":        swap("4000000", "4_000_000"),
		"exponent":           swap("4000000", "4e6"),
		"leading zero":       swap("4000000", "04000000"),
		"yes":                swap("true", "Yes"),
		"a list of one":      swap("[lava_relay_payment]", "lava_relay_payment"),
		"trailing slashes":   swap("26657", "26657//"),
		"document markers":   "---\n" + clean + "...\n---\n",
		"empty keys":         clean + "web:\nlog:\n  level:\n",
		"anchors":            "x-node: &node {url: 'http://node:26657', rate_limit: 9}\n" + swap("url: http://node:26657", "<<: *node"),
	} {
		t.Run(name, func(t *testing.T) { same(t, "config", setup{file: file}.load(t), want) })
	}
}

var refusals = []struct{ file, want string }{
	{"indexer:\n  fetch_workers: many", `c.yml:2: indexer.fetch_workers: got "many"; want a whole number`},
	{"indexer:\n\n  fetch_workers: -1", "c.yml:3: indexer.fetch_workers: got -1; want a number from 0 to 4096"},
	{"indexer: {start_height: 4.311}", "want a whole number"},
	{"indexer: {start_height: 99999999999999999999}", "want a whole number"},
	{"indexer: {tip_poll_interval: 3}", "want a duration with its unit"},
	{"indexer: {start_height: 9, end_height: 8}", "indexer.end_height: 8 is below the start height"},
	{"indexer: [a]", "indexer: got a list"},
	{"network:\n  endpoints:\n    - url: http://a\n    - kind: RPC\n      url: http://b", `c.yml:4: network.endpoints[1].kind: got "RPC"; want rpc, rest, grpc or store`},
	{"network:\n  endpoints:\n    - kind: rpc", "c.yml:3: network.endpoints[0].url: want a URL"},
	{"network: {endpoints: [{url: 'http://a', rate_limit: NaN}]}", "want a number"},
	{"network: {endpoints: [{url: 'http://a', name: n}, {url: 'http://b', name: n}]}", `"n" is taken`},
	{"network: {endpoints: [" + strings.Repeat("{},", 257) + "]}", "at most 256"},
	{"database: {ssl_mode: on}", "want disable, allow, prefer, require, verify-ca or verify-full"},
	{"database: {host: 'db:5432'}", "database.host: want a host name"},
	{"web: {addr: 8080}", "want host:port"},
	{"snapshotters: {supply: {earliest_date: 17/01/2025}}", "want a date as YYYY-MM-DD"},
	{"web: {}\nlog: {}\nweb: {}", "c.yml:3: web: already set on line 1"},
	{"web: {}\n---\nlog: {}", "a second YAML document"},
	{"web:\n\tenabled: false", "c.yml:2: this line is indented with a tab"},
	{"web:\n\u00a0\u00a0enabled: false", "c.yml:2: this line has a no-break space"},
	{"web:\n  addr:\u00a0x\n  enabled: false", "c.yml:2: this line has a no-break space"},
	{"```yaml\nweb: {}\n```", "c.yml:1: this line is a Markdown fence"},
	{"network: {chain_id: “lava”}", "curly quote"},
	{"web: {}\n# caf\xe9\n", "c.yml:2: this line is not UTF-8"},
	{"web:\n  addr: 'open", "not valid YAML"},
	{"web: &loop {<<: *loop}", "once its aliases are expanded"},
	{strings.Repeat("#", maxFileBytes+1), "limit of 1 MiB"},

	// Mistakes beside a secret, which no message may repeat.
	{"database: {password: *SECRET}", "put it in quotes"},
	{"database:\n  password: !SECRET", "put it in quotes"},
	{"database:\n  password: &SECRET", "put it in quotes"},
	{"database: postgres://u:SECRET@h/d", "database: want indented"},
	{"database: {url: 'postgres://u:SECRET/x@h/d'}", "percent-encoded"},
	{"database: {host: 'postgres://u:SECRET@h/d'}", "goes in database.url"},
	{"network: {endpoints: ['https://h/SECRET']}", "network.endpoints[0]: want indented"},
	{"network: {endpoints: [{url: 'h/SECRET'}]}", "starts with http://"},
	{"network: {endpoints: [{url: 'http://h', headers: {Authorization Bearer SECRET: x}}]}", "write Name: value"},
	{"network: {endpoints: [{url: 'http://h', headers: {key: \"SECRET\\nX: y\"}}]}", "on one line"},
}

func TestBadValuesNameThePlaceAndWhatIsAccepted(t *testing.T) {
	for _, r := range refusals {
		_, warnings, err := setup{file: r.file}.try(t)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), r.want) {
			t.Errorf("%.80q: got %v, want %q", r.file, err, r.want)
		}
		if said := fmt.Sprint(err, warnings); strings.Contains(said, "SECRET") {
			t.Errorf("%q leaks: %s", r.file, said)
		}
	}
}

func TestBadValuesNameTheirVariableOrFlag(t *testing.T) {
	_, _, err := setup{
		file:  "network: {endpoints: [{url: 'http://a'}]}",
		vars:  []string{"INDEXER_FETCH_BATCH_SIZE=-1"},
		flags: Options{RPC: []string{"node"}, From: -3},
	}.try(t)
	for _, want := range []string{"-from: indexer.start_height", "-rpc: network.endpoints[0].url", "INDEXER_FETCH_BATCH_SIZE: indexer.fetch_batch_size"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnknownKeysSuggestTheNearest(t *testing.T) {
	for file, want := range map[string]string{
		"indexer:\n  fetch_worker: 1":   "c.yml:2: indexer.fetch_worker: unknown key, ignored; did you mean indexer.fetch_workers?",
		"indexer: {startHeight: 1}":     "did you mean indexer.start_height?",
		"indexer: {workers: 1}":         "did you mean indexer.fetch_workers?",
		"start_height: 1":               "did you mean indexer.start_height?",
		"web.addr: ':1'":                "did you mean web.addr?",
		"database: {sslmode: require}":  "did you mean database.ssl_mode?",
		"database: {'password:SECRET'}": "database.password: unknown key",
		"log: {colour: true}":           "the keys here are format, level, file",
		"\"\\e[2J\": 1":                 "\ufffd[2J: unknown key",
	} {
		setup{file: file}.load(t, want)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(clean)
	for _, r := range refusals {
		f.Add(r.file[:min(len(r.file), 200)])
	}
	f.Fuzz(func(t *testing.T, file string) {
		cfg, c := Default(), newChecker()
		if decodeBytes(c, "f", []byte(file), cfg) != nil || c.err() != nil {
			return
		}
		cfg.validate(c)
		if said := strings.Join(append(c.problems, c.warnings...), ""); strings.ContainsAny(said, "\x1b\n\x00") {
			t.Fatalf("a message holds a control character: %q", said)
		}
		if c.err() == nil && (cfg.Indexer.Workers() < 1 || cfg.Database.PoolSize < 1 || cfg.Indexer.TipPollInterval <= 0) {
			t.Fatalf("accepted settings that cannot run: %+v", cfg)
		}
		for _, secret := range cfg.Secrets() {
			if secret == "" {
				t.Fatal("an empty secret")
			}
		}
	})
}
