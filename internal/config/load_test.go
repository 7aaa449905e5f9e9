package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// setup is everything that Load reads. Variables are written NAME=value.
type setup struct {
	file  string
	vars  []string
	flags Options
}

func (s setup) try(t *testing.T) (*Config, []string, error) {
	t.Helper()
	o := s.flags
	if s.file != "" {
		o.Path = filepath.Join(t.TempDir(), "c.yml")
		if err := os.WriteFile(o.Path, []byte(s.file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	o.Getenv = func(name string) string {
		for _, v := range s.vars {
			if value, ok := strings.CutPrefix(v, name+"="); ok {
				return value
			}
		}
		return ""
	}
	return Load(o)
}

// load wants no error, and exactly the warnings that hold these texts.
func (s setup) load(t *testing.T, warnings ...string) *Config {
	t.Helper()
	cfg, got, err := s.try(t)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(got, warnings, strings.Contains) {
		t.Errorf("warnings %q, want %q", got, warnings)
	}
	cfg.File = ""
	return cfg
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func TestFlagsBeatVariablesBeatTheFile(t *testing.T) {
	s := setup{file: "indexer: {start_height: 10, end_height: 900, earliest_mode: true}"}
	same(t, "from the file", s.load(t).Indexer.StartHeight, 10)
	s.vars = []string{"INDEXER_START_HEIGHT=20", "INDEXER_END_HEIGHT="}
	same(t, "from the variable", s.load(t).Indexer.StartHeight, 20)
	s.flags.From = 30
	x := s.load(t).Indexer
	same(t, "from the flag", []any{x.StartHeight, x.EndHeight, x.EarliestMode}, []any{int64(30), int64(900), false})
}

func TestRPCFlagStartsAtTheEarliestBlockUnlessToldOtherwise(t *testing.T) {
	s := setup{flags: Options{RPC: []string{"http://a/"}}}
	cfg := s.load(t)
	same(t, "endpoints", cfg.Network.Endpoints, []Endpoint{{Kind: KindRPC, URL: "http://a", AttributeEncoding: "auto"}})
	same(t, "earliest mode", cfg.Indexer.EarliestMode, true)
	s.file = "indexer: {start_height: 1}"
	same(t, "earliest mode beside a start height", s.load(t).Indexer.EarliestMode, false)
}

func TestEndpointVariables(t *testing.T) {
	s := setup{file: "network: {endpoints: [{kind: rest, url: 'http://a', headers: {k: v}}, {url: 'http://b'}]}"}
	s.vars = []string{"LAVA_RPC_ENDPOINT=http://one"}
	e := s.load(t).Network.Endpoints
	same(t, "first replaced", []any{len(e), e[0].Kind, e[0].URL, e[0].Headers}, []any{2, KindREST, "http://one", Headers{"k": "v"}})
	s.vars = append(s.vars, "LAVA_RPC_ENDPOINTS= http://x , http://x,")
	plain := Endpoint{Kind: KindRPC, URL: "http://x", AttributeEncoding: "auto"}
	same(t, "all replaced", s.load(t).Network.Endpoints, []Endpoint{plain, plain})
	same(t, "one added", setup{vars: []string{"LAVA_RPC_ENDPOINT=http://x"}}.load(t).Network.Endpoints, []Endpoint{plain})

	if _, ok := errors.AsType[*Error](setup{}.load(t).RequireEndpoints()); !ok {
		t.Error("no endpoints passed RequireEndpoints")
	}
}

func TestWhatLavaIndexerToleratesOnlyWarns(t *testing.T) {
	cfg := setup{
		file: `indexer: {start_height: -5, tip_poll_interval: 0s, failure_retry_interval: -1s, failure_max_retries: -1}
database: {schema: "", ssl_mode: ""}
log: {level: verbose}
snapshotters:
  handlers: [Supply, rewards]
  check_interval: 0s
  provider_rewards: {earliest_date: soon, concurrency: 0, snapshot_anchor: noon}`,
		vars: []string{"DB_PORT=five", "WEB_ENABLED=yes", "GRAPHQL_ENABLED=TRUE", "LOG_FORMAT=TEXT"},
	}.load(t, "DB_PORT is ignored", "WEB_ENABLED", "-5 is taken for 1", `"rewards" selects nothing`, `"soon"`, `"noon"`, `"verbose"`)
	x, s := cfg.Indexer, cfg.Snapshotters
	same(t, "indexer", []any{x.StartHeight, x.TipPollInterval, x.FailureRetryInterval, x.FailureMaxRetries}, []any{int64(1), 3 * time.Second, time.Duration(0), 0})
	same(t, "database", []any{cfg.Database.Port, cfg.Database.Schema, cfg.Database.SSLMode}, []any{5432, "app", "disable"})
	same(t, "switches", []bool{cfg.Web.Enabled, cfg.GraphQL.Enabled, s.Handlers.Selects("supply"), s.Handlers.Selects("denom_prices")}, []bool{false, true, true, false})
	same(t, "log", cfg.Log, Log{Format: "text", Level: "info"})
	same(t, "snapshotters", []any{s.CheckInterval, s.ProviderRewards.Concurrency}, []any{10 * time.Minute, 25})

	setup{flags: Options{Path: "absent.yml"}}.load(t, "absent.yml does not exist")
	setup{flags: Options{Path: DefaultPath}}.load(t)
}

func TestSnapshottersFallBackOnTheFirstRESTEndpoint(t *testing.T) {
	const rewards = "snapshotters: {provider_rewards: {rest_url: 'http://archive/'"
	s := setup{file: "network: {endpoints: [{url: 'http://rpc'}, {kind: rest, url: 'http://lcd', headers: {key: k}}]}\n" + rewards + "}}"}.
		load(t, "is sent the headers of lcd").Snapshotters
	same(t, "with a REST endpoint", []any{s.ProviderRewards.RESTURL, s.ProviderRewards.RESTHeaders, s.Supply.RESTURL, s.Supply.RESTHeaders},
		[]any{"http://archive", Headers{"key": "k"}, "http://lcd", Headers{"key": "k"}})
	s = setup{file: rewards + ", rest_headers: {own: o}}}"}.load(t).Snapshotters
	same(t, "without one", s.Supply, Supply{RESTURL: "http://archive", RESTHeaders: Headers{"own": "o"}})
}

func TestAnyDatabaseSettingTurnsThePrivateServerOff(t *testing.T) {
	for want, setups := range map[bool][]setup{
		false: {{}, {file: "database:\n  # host: x\n"}, {vars: []string{"DB_HOST="}}},
		true:  {{file: "database: {host: localhost}"}, {vars: []string{"DB_SCHEMA=app"}}, {vars: []string{"DATABASE_URL=postgres://h/d"}}},
	} {
		for _, s := range setups {
			if cfg, _, err := s.try(t); err != nil || cfg.Database.Given != want {
				t.Errorf("%+v: want Given = %v; error: %v", s, want, err)
			}
		}
	}
}

func TestConnURLCarriesAnyCharacters(t *testing.T) {
	const password = ` p@ss:/?#%+'"\ é`
	for _, vars := range [][]string{
		{"DB_HOST=::1", "DB_USER=a b", "DB_DATABASE=x?y"},
		{"DB_HOST=/run/my sockets", "DB_USER=a b", "DB_DATABASE=x?y"},
		{"DATABASE_URL=postgres://a%20b@db/x%3Fy"},
	} {
		got, err := pgconn.ParseConfig(setup{vars: append(vars, "DB_PASSWORD="+password)}.load(t).Database.ConnURL())
		if err != nil {
			t.Fatal(err)
		}
		same(t, vars[0], []string{got.User, got.Password, got.Database}, []string{"a b", password, "x?y"})
		if host, ok := strings.CutPrefix(vars[0], "DB_HOST="); ok {
			same(t, "host", got.Host, host)
		}
	}
	setup{file: "database: {host: old}", vars: []string{"DATABASE_URL=postgres://new/d"}}.load(t, "database.host: has no effect")
}

func TestDataDir(t *testing.T) {
	home := []string{"HOME=/home/u"}
	usual := "/home/u/.local/share/basalt"
	if os.Geteuid() == 0 {
		usual = "/var/lib/basalt"
	}
	same(t, "default", setup{vars: home}.load(t).DataDir, usual)
	same(t, "XDG", setup{vars: append(home, "XDG_DATA_HOME=/data")}.load(t).DataDir, "/data/basalt")
	same(t, "tilde", setup{vars: home, file: "data_dir: ~/b"}.load(t).DataDir, "/home/u/b")
	same(t, "flag", setup{file: "data_dir: /a", flags: Options{DataDir: "/b"}}.load(t).DataDir, "/b")
}

func TestWorkersFitTheMachine(t *testing.T) {
	x := Default().Indexer
	same(t, "fixed", x.workersFor(1, 1), 16)
	x.FetchWorkers = 0
	same(t, "by CPU, memory, the floor and the cap",
		[]int{x.workersFor(2, 1<<40), x.workersFor(8, 40<<20), x.workersFor(8, 1<<20), x.workersFor(64, 1<<40)}, []int{16, 10, 4, 256})
}

func TestANameIsNotMaskedForBeingThePathOfItsURL(t *testing.T) {
	secrets := setup{file: `
network: {chain_id: lava-mainnet-1, endpoints: [{name: the-archive, url: "https://node/lava-mainnet-1/the-archive/path-key-1"}]}
wallets:
  providers: [{type: etherscan, url: "https://gate/etherscan", chains: ["evm:1"]}]
  prices: [{type: defillama, url: "https://gate/defillama"}]`}.load(t).Secrets()
	if !slices.Equal(secrets, []string{"path-key-1"}) {
		t.Errorf("the secrets are %q", secrets)
	}
}

func TestSecrets(t *testing.T) {
	secrets := setup{
		file: `network:
  endpoints:
    - url: https://user-key-1:pw@node/v3/path-key-1?apikey=query-key-1&bare-key-1
      headers: {Authorization: Bearer header-key-1, lava-extension: archive}
snapshotters: {denom_prices: {rest_headers: {x-cg-pro-api-key: gecko}}}`,
		vars: []string{"DATABASE_URL=postgres://postgres:a%2Fb@db/postgres", "WEB_TOKEN=t0ken"},
	}.load(t).Secrets()
	for _, want := range []string{"user-key-1", "pw", "path-key-1", "query-key-1", "bare-key-1", "header-key-1", "gecko", "a/b", "dXNlci1rZXktMTpwdw==", "t0ken"} {
		if !slices.Contains(secrets, want) {
			t.Errorf("%q is missing from %q", want, secrets)
		}
	}
	for _, word := range []string{"", "v3", "api", "archive", "postgres", "node"} {
		if slices.Contains(secrets, word) {
			t.Errorf("%q would be struck from every log line", word)
		}
	}
}
