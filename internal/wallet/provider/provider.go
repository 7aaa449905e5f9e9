// Package provider is the seam between wallet sync and the services that know a
// wallet's history. A [Router] spreads each question over the configured
// providers; each kind of provider is a subpackage that exports a [Type].
package provider

import (
	"context"
	"log/slog"
	"math/big"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// Spec is one configured provider. A zero field takes its type's default.
type Spec struct {
	Type       string
	Name       string
	URL        string
	APIKey     string
	Chains     []wallet.Chain
	Headers    map[string]string
	RateLimit  float64 // requests a second, over all its chains
	ScanBlocks int64   // how far below the head a plain EVM node's blocks are scanned
}

// Options apply to all providers.
type Options struct {
	Timeout  time.Duration // for each request; 5 s if zero
	Retries  int           // further rounds after every provider has failed
	Networks wallet.Networks
	Log      *slog.Logger
}

// Query asks for one wallet's actions in a range of blocks.
type Query struct {
	Chain  wallet.Chain
	Wallet string
	Range  span.Range
	// Limit is the most actions wanted; 0 means no limit. A page exceeds it only
	// when its first block with actions does.
	Limit int
	// MinQuality rules out poorer providers, as long as a better one is configured.
	MinQuality wallet.Quality
	// Accounts are the Solana token accounts that earlier pages returned.
	Accounts []string
	// Thorough is set when the blocks are read again because a balance differs,
	// which is worth requests that an ordinary reading saves.
	Thorough bool
}

// Page is the answer to a [Query].
type Page struct {
	Actions []wallet.Action // all that Source can see in Covered, in [wallet.Compare] order
	// Covered starts where the query did and is never empty. It ends early at
	// the limit, at a change of quality, at the provider's head, after a fault,
	// or when time is up.
	Covered span.Range
	Quality wallet.Quality
	Source  string // the provider's name
	// Better is set when Source stood in for a better provider. It is the
	// MinQuality with which these blocks are worth asking for again.
	Better wallet.Quality
	// Accounts are the query's token accounts and those found since. Closed
	// accounts cannot be listed, so they must be remembered.
	Accounts []string
}

// Type is a kind of provider.
type Type struct {
	Name string
	// URL is the public service, which wants an API key and allows RateLimit
	// requests a second. It is empty for plain nodes, which serve one chain.
	URL       string
	RateLimit float64
	// Serves reports whether the type can serve a chain.
	Serves func(wallet.Chain) bool
	// Connect returns the provider's abilities on one chain. It makes no request.
	Connect func(Conn) Source
}

// Conn is what a provider is given to serve one chain.
type Conn struct {
	Client  wire.Client
	Spec    Spec
	Network *wallet.Network
}

// Source is what one provider can do on one chain. It has a Historian or a
// Finder; the rest may be nil. All methods are safe for concurrent use, and
// report failures as fleet faults.
type Source struct {
	Quality   wallet.Quality // the best that it can be counted on for
	Historian Historian
	Finder    Finder
	Reader    Reader
	Balancer  Balancer
	Archive   Archive
	Counter   Counter
	Watcher   Watcher
	// ListsAll is set if the Balancer gives every holding, whatever tokens it is asked for.
	ListsAll bool
}

// WithoutL1Fees is the quality of a source that is exact but may leave the L1 part out of a fee.
// It must not vary from page to page, or a later reading could not correct an earlier one.
func WithoutL1Fees(network *wallet.Network) wallet.Quality {
	if network.L1Fee {
		return wallet.Approximate
	}
	return wallet.Exact
}

// Historian lists a wallet's transactions by block.
type Historian interface {
	// Head returns the newest block that History can be asked about.
	Head(ctx context.Context) (int64, error)
	// BlockAt returns the first block at or after t, or the head if there is none.
	BlockAt(ctx context.Context, t time.Time) (int64, error)
	// History returns the steps that fill b. They are run by [Batch.Gather].
	History(ctx context.Context, b *Batch) ([]Step, error)
}

// Finder is a provider whose amounts are floats or whose rows have no block. It
// only names transactions, which a [Reader] then reads.
type Finder interface {
	// Find lists the wallet's transactions between two times, both included, in
	// any order. It may stop once it has more than limit.
	Find(ctx context.Context, address string, from, to time.Time, limit int) ([]Lead, error)
}

// Lead is a transaction that a [Finder] knows of.
type Lead struct {
	Hash string
	Time time.Time
	// Received and Sent are roughly the native and wrapped coin that the wallet
	// got and gave. They supply what a node's receipt does not show.
	Received, Sent *big.Int
}

// Reader reads single transactions exactly.
type Reader interface {
	BlockAt(ctx context.Context, t time.Time) (int64, error)
	BlockTime(ctx context.Context, block int64) (time.Time, error)
	BlockHash(ctx context.Context, block int64) (string, error)
	Describe(ctx context.Context, token string) (wallet.Asset, error)
	// Read returns what a transaction did to a wallet, and whether that includes
	// native coin moved by contracts.
	Read(ctx context.Context, address, hash string) (tx *wallet.Tx, whole bool, err error)
}

// Balancer reads present holdings.
type Balancer interface {
	// Balances returns the wallet's holdings. One that cannot list them looks up
	// the native coin, the wrapped coin and the given tokens, which it need not describe.
	Balances(ctx context.Context, address string, tokens []string) ([]wallet.Balance, error)
}

// Archive reads past holdings.
type Archive interface {
	// BalancesAt looks up the native coin, the wrapped coin and the given tokens at
	// the end of a block. It leaves out a token that gives no balance.
	BalancesAt(ctx context.Context, address string, tokens []string, block int64) ([]wallet.Balance, error)
}

// Counter counts transactions without reading them.
type Counter interface {
	// Count returns a lower bound on the wallet's transactions. It may stop
	// counting at atMost.
	Count(ctx context.Context, address string, atMost int64) (int64, error)
}
