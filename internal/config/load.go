package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultPath is the file that is read when -config is not given.
const DefaultPath = "config.yml"

// Options say where settings come from. Zero fields override nothing.
type Options struct {
	Path     string      // -config. Empty: no file.
	RPC      []string    // -rpc: replaces all endpoints.
	Stores   []string    // -store: adds endpoints.
	From     int64       // -from
	To       int64       // -to
	DataDir  string      // -data-dir
	Tables   ChainTables // -tables: replaces chain_tables.
	Instance string      // -instance

	// PathGiven tells a -config of DefaultPath from none, for which an instance reads its own file.
	PathGiven bool
	// Getenv reads a variable. Nil: os.Getenv.
	Getenv func(string) string

	ownFile bool // Path is the instance's own config file.
}

func (o *Options) defaultGetenv() {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
}

// Load returns the validated settings. The warnings are worth showing even
// beside an error, which they often explain. Every error is an *Error.
func Load(o Options) (cfg *Config, warnings []string, err error) {
	o = o.Resolved()
	cfg = Default()
	c := newChecker()
	cfg.readFile(c, o)
	cfg.complete(c, o)
	if err := c.err(); err != nil {
		return nil, c.warnings, err
	}
	return cfg, c.warnings, nil
}

// loadText is Load for a file that had this content. The options are resolved.
func loadText(o Options, content []byte) (*Config, *checker) {
	cfg := Default()
	c := newChecker()
	if err := decodeBytes(c, o.Path, content, cfg); err != nil {
		c.fail("", "%v", err)
	}
	cfg.complete(c, o)
	return cfg, c
}

// complete adds the variables and the flags to what the file gave, and validates it all.
func (cfg *Config) complete(c *checker, o Options) {
	if len(c.problems) > 0 {
		return // validating a half-read file would only add problems that are not there
	}
	cfg.applyEnv(c, o.Getenv)
	cfg.applyFlags(c, o)
	cfg.resolveDataDir(c, o.Getenv)
	cfg.resolveInstance(c, o)
	cfg.Network.expandHome(o.Getenv("HOME"))
	cfg.validate(c)
}

func (cfg *Config) applyFile(c *checker, path string) {
	err := decodeFile(c, path, cfg)
	switch {
	case err == nil:
		cfg.File = path
	case !errors.Is(err, fs.ErrNotExist):
		c.fail("", "%v", err)
	case path != DefaultPath:
		// Deployments that are set up by variables alone name a file that is not there.
		c.warn("", "%s does not exist; using defaults and variables alone", path)
	}
}

func (cfg *Config) applyFlags(c *checker, o Options) {
	if len(o.RPC) > 0 {
		cfg.Network.replace(c, "-rpc", o.RPC)
	}
	cfg.Network.addStores(c, o.Stores)
	if len(o.RPC)+len(o.Stores) > 0 && !c.given("indexer.start_height") && !c.given("indexer.earliest_mode") {
		cfg.Indexer.EarliestMode = true
	}
	if o.From != 0 {
		c.origins["indexer.start_height"] = "-from"
		between(c, "indexer.start_height", o.From, 1, maxHeight)
		cfg.Indexer.StartHeight = min(o.From, maxHeight)
		cfg.Indexer.EarliestMode = false
		for i, e := range cfg.Events {
			if e.StartHeight > 0 { // the flag bounds the whole run
				cfg.Events[i].StartHeight = max(e.StartHeight, cfg.Indexer.StartHeight)
			}
		}
	}
	if o.To != 0 {
		c.origins["indexer.end_height"] = "-to"
		cfg.Indexer.EndHeight = o.To
	}
	if len(o.Tables) > 0 {
		c.origins["chain_tables"] = "-tables"
		cfg.ChainTables = o.Tables
	}
	if o.Instance != "" {
		c.origins["instance"] = "-instance"
		cfg.Instance = o.Instance
	}
	if o.DataDir != "" {
		c.origins["data_dir"] = "-data-dir"
		cfg.DataDir = o.DataDir
	}
}

// resolveDataDir makes DataDir absolute. Root's default lies outside its home,
// which the unprivileged user that runs PostgreSQL cannot enter.
func (cfg *Config) resolveDataDir(c *checker, getenv func(string) string) {
	home := getenv("HOME")
	xdg := getenv("XDG_DATA_HOME")
	switch rest, inHome := strings.CutPrefix(cfg.DataDir, "~/"); {
	case inHome && home != "":
		cfg.DataDir = filepath.Join(home, rest)
	case cfg.DataDir != "":
	case filepath.IsAbs(xdg):
		cfg.DataDir = filepath.Join(xdg, "basalt")
	case os.Geteuid() == 0 || home == "":
		cfg.DataDir = "/var/lib/basalt"
	default:
		cfg.DataDir = filepath.Join(home, ".local", "share", "basalt")
	}
	dir, err := filepath.Abs(cfg.DataDir)
	if err != nil {
		c.fail("data_dir", "%v", err)
	}
	cfg.DataDir = dir
}

func (cfg *Config) validate(c *checker) {
	cfg.Network.validate(c)
	cfg.Indexer.validate(c)
	cfg.Database.validate(c)
	cfg.Snapshotters.validate(c, cfg.Network.Endpoints)
	validateEvents(c, cfg.Events)
	cfg.validateChainTables(c)
	cfg.Wallets.validate(c)
	cfg.validateSinks(c)
	cfg.Web.validate(c)
	cfg.Alerts.validate(c)

	if cfg.GraphQL.Enabled && cfg.GraphQL.Upstream != "" {
		c.httpURL("graphql.upstream", &cfg.GraphQL.Upstream)
	}
	c.choice("log.format", &cfg.Log.Format, "json", "text")
	c.choice("log.level", &cfg.Log.Level, "info", "debug", "warn", "error")
}

// choice is a lenient oneOf: any other value gets a warning, and means the first word.
func (c *checker) choice(key string, v *string, words ...string) {
	*v = strings.ToLower(*v)
	if *v != "" && !slices.Contains(words, *v) {
		c.warn(key, "got %q; want %s; using %s", *v, orList(words), words[0])
		*v = ""
	}
	orDefault(v, words[0])
}
