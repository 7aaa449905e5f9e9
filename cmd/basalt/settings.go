package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/pure/redact"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// configFlags are the flags that say where the settings come from.
type configFlags struct{ config.Options }

// addConfigFlags adds -config, -instance and -data-dir, which every command takes.
func addConfigFlags(flags flagSet) *configFlags {
	c := &configFlags{}
	c.Path = config.DefaultPath
	flags.Func("config", "the config `file` (default \"config.yml\", or the instance's own)", func(path string) error {
		c.Path, c.PathGiven = path, true
		return nil
	})
	flags.StringVar(&c.Instance, "instance", "", "the `name` of one of several chains on this host, each with its own config and schema")
	flags.StringVar(&c.DataDir, "data-dir", "", "the `folder` of the private database, the log and the control socket")
	return c
}

// withRPC adds -rpc and -store, for commands that read a chain.
func (c *configFlags) withRPC(flags flagSet) *configFlags {
	// Never fails, since the flag package would repeat the value and its keys.
	flags.Func("rpc", "a node's RPC `URL`, in place of the configured endpoints; repeat it for several", func(url string) error {
		c.RPC = append(c.RPC, url)
		return nil
	})
	flags.Func("store", "the home `folder` of a stopped node or an unpacked snapshot, to read blocks from beside the endpoints", func(dir string) error {
		c.Stores = append(c.Stores, dir)
		return nil
	})
	return c
}

// heightFlag adds a flag for a height, which may be written with separators: 4,912,340.
func heightFlag(flags flagSet, name, usage string, into *int64) {
	flags.Func(name, usage, func(value string) error {
		height, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "").Replace(value), 10, 64)
		if err != nil || height < 0 || height > span.MaxHeight {
			return fmt.Errorf("want a height from 1 to %d", span.MaxHeight)
		}
		*into = height
		return nil
	})
}

// secrets are removed from the error that main prints.
var secrets = redact.New(nil)

// load returns the settings, after printing any warnings about them.
func (c *configFlags) load() (*config.Config, error) {
	cfg, warnings, err := c.read()
	printWarnings(warnings)
	return cfg, err
}

func (c *configFlags) read() (*config.Config, []string, error) {
	config.LimitMemory()
	c.Options = c.Resolved()
	cfg, warnings, err := config.Load(c.Options)
	if err != nil {
		return nil, warnings, err
	}
	cfg.PaceCollector()
	secrets = redact.New(cfg.Secrets())
	_, unknown := app.SelectHandlers(cfg)
	return cfg, append(warnings, unknown...), nil
}

// warned keeps a warning about the file from coming twice, when a process has read the file too.
var warned sync.Map

func printWarnings(warnings []string) {
	for _, warning := range warnings {
		_, again := warned.LoadOrStore(warning, true)
		if !again {
			fmt.Fprintln(os.Stderr, "basalt: warning:", text.Clean(warning))
		}
	}
}

// newLog starts the log of a process that keeps running. The caller closes it.
func newLog(cfg *config.Config) (*logs.Log, error) {
	log := logs.New(logs.Options{Format: cfg.Log.Format, Level: cfg.Log.Threshold(), Output: os.Stderr, Secrets: cfg.Secrets()})
	if cfg.Log.File != "" {
		if err := log.ToFile(cfg.Log.File); err != nil {
			log.Close()
			return nil, usagef("log.file: %w", err)
		}
	}
	secrets = log.Redactor      // it learns those that a reload brings
	slog.SetDefault(log.Logger) // what libraries print is then redacted too, and kept off the console
	return log, nil
}

// newCommandLog starts the log of a short command: warnings alone, as text. The caller closes it.
func newCommandLog(cfg *config.Config) *logs.Log {
	return logs.New(logs.Options{Format: "text", Level: slog.LevelWarn, Output: os.Stderr, Secrets: cfg.Secrets()})
}

// withDatabase loads the settings and runs a short command on the database in use.
func (c *configFlags) withDatabase(ctx context.Context, open app.Opener, run func(*config.Config, *app.Database, *slog.Logger) error) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	log := newCommandLog(cfg)
	defer log.Close()
	warnOfNewDatabase(cfg)
	db, err := open(ctx, cfg, log.Logger)
	if err != nil {
		return err
	}
	defer db.Close()
	return run(cfg, db, log.Logger)
}

// warnOfNewDatabase keeps a mistyped -data-dir from passing for a database that has lost its rows.
func warnOfNewDatabase(cfg *config.Config) {
	_, err := os.Stat(filepath.Join(cfg.SharedDir(), "postgres", "data"))
	if !cfg.Database.Given && errors.Is(err, fs.ErrNotExist) {
		printWarnings([]string{fmt.Sprintf("%s holds no database, so a new, empty one is made there; if you meant another, check -data-dir", cfg.SharedDir())})
	}
}
