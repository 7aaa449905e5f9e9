package config

import (
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Wallets configures the wallet pipeline. After Load, chains and addresses are in canonical form.
type Wallets struct {
	Providers []WalletProvider             `yaml:"providers"`
	Prices    []PriceSource                `yaml:"prices"` // Empty: nothing is priced.
	Chains    map[wallet.Chain]WalletChain `yaml:"chains"`
	// AcceptedChains are those that this process syncs. Empty: all that its providers serve.
	AcceptedChains []wallet.Chain `yaml:"accepted_chains" env:"WALLETS_ACCEPTED_CHAINS"`
	Workers        int            `yaml:"workers"` // For each chain.
	Timeout        time.Duration  `yaml:"timeout"`
	Retries        int            `yaml:"retries"`

	RunActions      int         `yaml:"run_actions"`
	ReorgBlocks     int64       `yaml:"reorg_blocks"`
	MaxTransactions int64       `yaml:"max_transactions"`
	EVM             WalletPace  `yaml:"evm"`
	Solana          SolanaPace  `yaml:"solana"`
	Sweep           WalletSweep `yaml:"sweep"`
	// HeadPoll is how often an EVM node is asked for its head. Zero: new blocks wait for the sweep.
	HeadPoll time.Duration `yaml:"head_poll"`

	JobAttempts   int           `yaml:"job_attempts"`
	RetryDelay    time.Duration `yaml:"retry_delay"`
	TakeoverAfter time.Duration `yaml:"takeover_after"`

	PriceResolution time.Duration `yaml:"price_resolution"`
	PriceRetry      time.Duration `yaml:"price_retry"`
	PriceRefresh    time.Duration `yaml:"price_refresh"` // Of current prices.

	Spam           SpamLists      `yaml:"spam"`
	MoralisStreams MoralisStreams `yaml:"moralis_streams"`
	Consumers      []Consumer     `yaml:"consumers"`
	listed         []Sink         // The entries of sinks that get the wallets' messages.
}

// WalletProvider is one source of wallet history. Zero fields take its type's defaults.
type WalletProvider struct {
	Type       string         `yaml:"type"`
	Name       string         `yaml:"name"`
	URL        string         `yaml:"url" secret:"url"`
	APIKey     string         `yaml:"api_key" secret:"value"`
	Chains     []wallet.Chain `yaml:"chains"`
	Headers    Headers        `yaml:"headers"`
	RateLimit  float64        `yaml:"rate_limit"` // Requests a second.
	ScanBlocks int64          `yaml:"scan_blocks"`
}

// PriceSource is one source of historical prices. Zero fields take its type's defaults.
type PriceSource struct {
	Type      string  `yaml:"type"`
	URL       string  `yaml:"url" secret:"url"`
	APIKey    string  `yaml:"api_key" secret:"value"`
	RateLimit float64 `yaml:"rate_limit"`
}

// WalletPace is how much history a new wallet gets, and how long the pause between its runs is.
type WalletPace struct {
	WindowDays   int           `yaml:"window_days"`
	Continuation time.Duration `yaml:"continuation"`
}

// SolanaPace adds the poll that stands in for the sweep on Solana.
type SolanaPace struct {
	WalletPace   `yaml:",inline"`
	PollInterval time.Duration `yaml:"poll_interval"`
	PollWallets  int           `yaml:"poll_wallets"`
}

// WalletSweep configures the periodic pass over all wallets.
type WalletSweep struct {
	Interval   time.Duration `yaml:"interval"`
	Chunk      int           `yaml:"chunk"`
	SkipWithin int64         `yaml:"skip_within"` // Blocks of the head.
}

// SpamLists overrule the providers' opinion of tokens, by chain.
type SpamLists struct {
	Allow map[wallet.Chain][]string `yaml:"allow"`
	Deny  map[wallet.Chain][]string `yaml:"deny"`
}

// MoralisStreams configures the inbound webhook.
type MoralisStreams struct {
	Secret string `yaml:"secret" env:"MORALIS_STREAMS_SECRET" secret:"value"` // Empty: the route is off.
}

// Consumer is an HTTP endpoint that is told of every change.
type Consumer struct {
	Name       string        `yaml:"name"`
	URL        string        `yaml:"url" secret:"url"`
	Secret     string        `yaml:"secret" secret:"value"`
	Headers    Headers       `yaml:"headers"`
	Timeout    time.Duration `yaml:"timeout"`
	Attempts   int           `yaml:"attempts"`
	RetryDelay time.Duration `yaml:"retry_delay"`
	Workers    int           `yaml:"workers"`
}

// Key returns the signing key: the bytes that Secret holds in base64 after "whsec_".
func (c Consumer) Key() ([]byte, error) {
	encoded := strings.TrimRight(strings.TrimPrefix(strings.TrimSpace(c.Secret), "whsec_"), "=")
	key, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil || len(key) < 16 {
		return nil, errors.New("want whsec_ and at least 16 bytes in base64; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	return key, nil
}

// Enabled reports whether this process has a part in the wallet pipeline.
func (w *Wallets) Enabled() bool {
	return len(w.Providers) > 0 || len(w.Sinks()) > 0 || w.MoralisStreams.Secret != ""
}

func defaultWallets() Wallets {
	return Wallets{
		Prices:          []PriceSource{{Type: "defillama"}},
		Workers:         4,
		Timeout:         5 * time.Second,
		Retries:         5,
		RunActions:      1400,
		ReorgBlocks:     50,
		MaxTransactions: 10_000,
		EVM:             WalletPace{WindowDays: 60, Continuation: 120 * time.Second},
		Solana: SolanaPace{
			WalletPace:   WalletPace{WindowDays: 30, Continuation: 300 * time.Second},
			PollInterval: 10 * time.Minute, PollWallets: 10,
		},
		Sweep:           WalletSweep{Interval: 20 * time.Minute, Chunk: 50, SkipWithin: 50},
		HeadPoll:        500 * time.Millisecond,
		JobAttempts:     10,
		RetryDelay:      5 * time.Second,
		TakeoverAfter:   time.Minute,
		PriceResolution: 5 * time.Minute,
		PriceRetry:      10 * time.Minute,
		PriceRefresh:    5 * time.Minute,
	}
}
