// Package config turns defaults, a YAML file, the environment and flags, in
// that order of precedence, into one validated Config.
//
// Struct tags describe each key once: `yaml` names it, `env` names its variable,
// and `secret` ("value", "url" or "dsn") keeps it out of messages and puts it on
// the redactor's list. A field may be a string, bool, number, time.Duration,
// struct, pointer, slice, string-keyed map, or a type that unmarshals itself.
package config

import (
	"log/slog"
	"time"
)

// Config is every setting. After Load, fallbacks are already applied: a field
// holds the value to use unless its comment gives zero a meaning.
type Config struct {
	Instance      string        `yaml:"instance" env:"BASALT_INSTANCE"` // Empty: the one without a name.
	Network       Network       `yaml:"network"`
	Indexer       Indexer       `yaml:"indexer"`
	Database      Database      `yaml:"database"`
	DataDir       string        `yaml:"data_dir" env:"BASALT_DATA_DIR"` // Of an instance, its own part; see SharedDir.
	AggregatesDir string        `yaml:"aggregates_dir"`                 // Empty: no aggregates.
	Web           Web           `yaml:"web"`
	Alerts        Alerts        `yaml:"alerts"`
	GraphQL       GraphQL       `yaml:"graphql"`
	Log           Log           `yaml:"log"`
	UI            UI            `yaml:"ui"`
	Snapshotters  Snapshotters  `yaml:"snapshotters"`
	Events        []Event       `yaml:"events"`
	ChainTables   ChainTables   `yaml:"chain_tables" env:"BASALT_CHAIN_TABLES"`
	ChainMessages ChainMessages `yaml:"chain_messages"`
	Wallets       Wallets       `yaml:"wallets"`
	Sinks         []Sink        `yaml:"sinks"`

	// File is the file that was read, or empty if there was none.
	File string `yaml:"-"`
}

// GraphQL configures the proxy to PostGraphile.
type GraphQL struct {
	Enabled  bool   `yaml:"enabled" env:"GRAPHQL_ENABLED"`
	Upstream string `yaml:"upstream" env:"GRAPHQL_UPSTREAM" secret:"url"` // Empty: no proxy.
}

// Log configures the process's log.
type Log struct {
	Format string `yaml:"format" env:"LOG_FORMAT"` // "json" or "text".
	Level  string `yaml:"level" env:"LOG_LEVEL"`   // "debug", "info", "warn" or "error".
	File   string `yaml:"file" env:"LOG_FILE"`     // Empty unless the operator named one.
}

// Threshold returns the lowest level that is logged.
func (l Log) Threshold() (level slog.Level) {
	_ = level.UnmarshalText([]byte(l.Level)) // Load has checked it
	return level
}

// UI configures the terminal front end.
type UI struct {
	ASCII bool `yaml:"ascii" env:"BASALT_ASCII"`
}

// Default returns the built-in settings, which have no endpoint and use the private database.
func Default() *Config {
	return &Config{
		Indexer: Indexer{
			StartHeight:          1,
			FetchWorkers:         16,
			HardMax:              256,
			FetchBatchSize:       defaultBatch,
			WriteBatchRows:       20000,
			QueueDepth:           200,
			TipPollInterval:      3 * time.Second,
			FailureRetryInterval: time.Minute,
			FailureRetryBatch:    200,
			FailureMaxRetries:    5,
			BackfillInterleave:   5,
			KneeBackoff:          true,
			Websocket:            true,
			RequestTimeout:       time.Minute,
			StallTimeout:         5 * time.Minute,
		},
		Database: Database{
			Host: "localhost", Port: 5432, User: "postgres", Name: "postgres",
			Schema: "app", PoolSize: 8, SilenceTimeout: 10 * time.Second, SSLMode: "disable",
		},
		AggregatesDir: "./aggregates",
		Web:           Web{Enabled: true, Addr: ":8080"},
		Alerts:        Alerts{After: 30 * time.Second, MaxLag: 100, Heartbeat: Heartbeat{Interval: time.Minute}},
		GraphQL:       GraphQL{Upstream: "http://graphql:5000"},
		Log:           Log{Format: "json", Level: "info"},
		Snapshotters: Snapshotters{
			Handlers:        Names{"all"},
			CheckInterval:   10 * time.Minute,
			ProviderRewards: ProviderRewards{EarliestDate: "2024-11-17", Concurrency: 25},
			DenomPrices:     DenomPrices{EarliestDate: "2024-11-17", CoinGeckoAPIURL: "https://api.coingecko.com/api/v3"},
		},
		Wallets: defaultWallets(),
	}
}
