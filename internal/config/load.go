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
	Path    string   // -config. Empty: no file.
	RPC     []string // -rpc: replaces all endpoints.
	From    int64    // -from
	To      int64    // -to
	DataDir string   // -data-dir

	// Getenv reads a variable. Nil: os.Getenv.
	Getenv func(string) string
}

// Load returns the validated settings. The warnings are worth showing even
// beside an error, which they often explain. Every error is an *Error.
func Load(o Options) (cfg *Config, warnings []string, err error) {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	cfg = Default()
	c := newChecker()
	if o.Path != "" {
		cfg.applyFile(c, o.Path)
	}
	// Validating a half-read file would only add problems that are not there.
	if len(c.problems) == 0 {
		cfg.applyEnv(c, o.Getenv)
		cfg.applyFlags(c, o)
		cfg.resolveDataDir(c, o.Getenv)
		cfg.validate(c)
	}
	if err := c.err(); err != nil {
		return nil, c.warnings, err
	}
	return cfg, c.warnings, nil
}

func (cfg *Config) applyFile(c *checker, path string) {
	err := decodeFile(c, path, cfg)
	switch {
	case err == nil:
		cfg.File = path
	case !errors.Is(err, fs.ErrNotExist):
		c.fail("", "%v", err)
	case path != DefaultPath:
		// lava-indexer runs without the file, and deployments rely on that.
		c.warn("", "%s does not exist; using defaults and variables alone", path)
	}
}

func (cfg *Config) applyFlags(c *checker, o Options) {
	if len(o.RPC) > 0 {
		cfg.Network.replace(c, "-rpc", o.RPC)
		if !c.given("indexer.start_height") && !c.given("indexer.earliest_mode") {
			cfg.Indexer.EarliestMode = true
		}
	}
	if o.From != 0 {
		c.origins["indexer.start_height"] = "-from"
		between(c, "indexer.start_height", o.From, 1, maxHeight)
		cfg.Indexer.StartHeight, cfg.Indexer.EarliestMode = min(o.From, maxHeight), false
	}
	if o.To != 0 {
		c.origins["indexer.end_height"] = "-to"
		cfg.Indexer.EndHeight = o.To
	}
	if o.DataDir != "" {
		c.origins["data_dir"] = "-data-dir"
		cfg.DataDir = o.DataDir
	}
}

// resolveDataDir makes DataDir absolute. Root's default lies outside its home,
// which the unprivileged user that runs PostgreSQL cannot enter.
func (cfg *Config) resolveDataDir(c *checker, getenv func(string) string) {
	home, xdg := getenv("HOME"), getenv("XDG_DATA_HOME")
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
	cfg.Wallets.validate(c)

	orDefault(&cfg.Web.Addr, Default().Web.Addr)
	if cfg.Web.Enabled {
		c.listenAddr("web.addr", cfg.Web.Addr)
	}
	if cfg.GraphQL.Enabled && cfg.GraphQL.Upstream != "" {
		c.httpURL("graphql.upstream", &cfg.GraphQL.Upstream)
	}
	c.choice("log.format", &cfg.Log.Format, "json", "text")
	c.choice("log.level", &cfg.Log.Level, "info", "debug", "warn", "error")
}

// choice is oneOf for keys that lava-indexer never refuses: anything else means the first word.
func (c *checker) choice(key string, v *string, words ...string) {
	*v = strings.ToLower(*v)
	if *v != "" && !slices.Contains(words, *v) {
		c.warn(key, "got %q; want %s; using %s", *v, orList(words), words[0])
		*v = ""
	}
	orDefault(v, words[0])
}
