package wallettest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// Tip is the head of a new [Chain]. Blocks are a day apart and this one is from today, so the first
// window of 60 days starts at about block 940.
const Tip = 1000

var today = time.Now().UTC().Truncate(24 * time.Hour)

// TimeOf is the time of a block.
func TimeOf(block int64) time.Time { return today.AddDate(0, 0, int(block-Tip)) }

// Address is the nth EVM address, for a wallet or a token.
func Address(n int) string { return fmt.Sprintf("0x%040x", n) }

// Wallet is the nth wallet on Ethereum.
func Wallet(n int) store.Key {
	return store.Key{Wallet: Address(0xa000 + n), Chain: wallet.Ethereum}
}

// Move is an action of an indivisible token that is its own symbol, in a transaction that tx names.
func Move(key store.Key, block int64, tx, token string, amount int64) wallet.Action {
	return wallet.Action{
		ID: wallet.ActionID(key.Chain, tx, key.Wallet, token, wallet.Move), Chain: key.Chain, Wallet: key.Wallet,
		TxHash: tx, Block: block, Time: TimeOf(block), Token: token, Kind: wallet.Move, Amount: big.NewInt(amount), Symbol: token,
	}
}

// Chain is a provider and a price source that a test scripts. Change it through [Chain.Edit].
type Chain struct {
	mu sync.Mutex

	Tip     int64
	Actions []wallet.Action
	// Quality below Exact makes this a stand-in, which sees only tokens.
	Quality wallet.Quality
	// Nonce is the number of transactions that every wallet is known to have at least.
	Nonce int64
	// Price gives a token's dollars, or 0 if it has none. By default it is the block's number.
	Price func(token string, block int64) int64
	// Doubt is a token whose quotes are doubted, and so are no prices.
	Doubt string
	// PriceFault is returned beside the prices.
	PriceFault error
	// Before is called, unlocked, ahead of each History, which fails with its error.
	Before func(provider.Query) error
	// Hides picks the actions that History leaves out, though the chain has them.
	Hides func(wallet.Action) bool
	// Forged actions are in History, and in no balance or block hash.
	Forged []wallet.Action
	// Decimals are what tokens give when asked, whatever their actions say.
	Decimals map[string]int
	// Mute is a token that gives no balance.
	Mute string
	// Hashless makes block hashes unknown.
	Hashless bool
	// Pruned makes balances unknown below the head, and BalanceFault fails all questions about them.
	Pruned       bool
	BalanceFault error
	// Queries lists every History so far, and Heads counts the calls of Head.
	Queries []provider.Query
	Heads   int
}

// Edit changes or reads the chain under its lock.
func (c *Chain) Edit(change func(*Chain)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(c)
}

// Append adds actions, and moves the head up to the latest.
func (c *Chain) Append(actions ...wallet.Action) {
	c.Edit(func(c *Chain) {
		for _, a := range actions {
			c.Actions, c.Tip = append(c.Actions, a), max(c.Tip, a.Block)
		}
	})
}

// Chains are Ethereum and Solana, which share the blocks.
func (c *Chain) Chains() []wallet.Chain { return []wallet.Chain{wallet.Ethereum, wallet.Solana} }

// Head is Tip.
func (c *Chain) Head(context.Context, wallet.Chain) (head int64, _ error) {
	c.Edit(func(c *Chain) { head, c.Heads = c.Tip, c.Heads+1 })
	return head, nil
}

// BlockAt is the block of t's day.
func (c *Chain) BlockAt(_ context.Context, _ wallet.Chain, t time.Time) (int64, error) {
	return max(blockOf(t), 0), nil
}

func blockOf(t time.Time) int64 {
	return Tip + int64(t.Truncate(24*time.Hour).Sub(today)/(24*time.Hour))
}

// Count is Nonce.
func (c *Chain) Count(context.Context, wallet.Chain, string, int64) (nonce int64, _ error) {
	c.Edit(func(c *Chain) { nonce = c.Nonce })
	return nonce, nil
}

// History gives whole blocks up to the limit.
func (c *Chain) History(_ context.Context, q provider.Query) (page provider.Page, _ error) {
	var before func(provider.Query) error
	c.Edit(func(c *Chain) { before, c.Queries = c.Before, append(c.Queries, q) })
	if before != nil {
		if err := before(q); err != nil {
			return page, err
		}
	}
	c.Edit(func(c *Chain) {
		page = provider.Page{Covered: q.Range, Quality: c.Quality, Source: "script"}
		if c.Quality < wallet.Exact {
			page.Better = wallet.Exact
		}
		for _, a := range slices.Concat(c.Actions, c.Forged) {
			if c.Hides != nil && c.Hides(a) {
				continue
			}
			if a.Wallet == q.Wallet && a.Chain == q.Chain && q.Range.Contains(a.Block) && (page.Better == 0 || a.Token != wallet.Native) {
				page.Actions = append(page.Actions, a)
			}
		}
	})
	if page.Quality < q.MinQuality {
		return provider.Page{}, provider.ErrUnavailable
	}
	if slices.SortFunc(page.Actions, wallet.Compare); len(page.Actions) > q.Limit {
		page.Covered = span.Range{From: q.Range.From, To: max(page.Actions[q.Limit].Block-1, page.Actions[0].Block)}
		page.Actions = slices.DeleteFunc(page.Actions, func(a wallet.Action) bool { return a.Block > page.Covered.To })
	}
	return page, nil
}

// Prices answers from Price.
func (c *Chain) Prices(_ context.Context, keys []price.Key) (found map[price.Key]*apd.Decimal, err error) {
	c.Edit(func(c *Chain) {
		found, err = map[price.Key]*apd.Decimal{}, c.PriceFault
		for _, key := range keys {
			if usd := c.Price(key.Token, blockOf(key.Time)); usd > 0 && key.Token != c.Doubt {
				found[key] = apd.New(usd, 0)
			}
		}
	})
	return found, err
}

// Samples are Prices, each taken a minute before its time.
func (c *Chain) Samples(ctx context.Context, keys []price.Key) (map[price.Key]price.Sample, error) {
	prices, err := c.Prices(ctx, keys)
	samples := map[price.Key]price.Sample{}
	for key, usd := range prices {
		samples[key] = price.Sample{USD: usd, At: key.Time.Add(-time.Minute)}
	}
	return samples, err
}

// Doubted gives the keys of the token that Doubt names.
func (c *Chain) Doubted(_ context.Context, keys []price.Key) ([]price.Key, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(keys), func(key price.Key) bool { return key.Token != c.Doubt }), c.PriceFault
}

// BlockHash depends on the actions up to the block, so a change to those is a reorg.
func (c *Chain) BlockHash(_ context.Context, _ wallet.Chain, block int64) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Hashless {
		return "", provider.ErrCannotTell
	}
	hash := sha256.New()
	for _, a := range c.Actions {
		if a.Block <= block {
			fmt.Fprintln(hash, a.ID, a.Block, a.Amount)
		}
	}
	return fmt.Sprintf("0x%x", hash.Sum(nil)), nil
}

// Describe answers from Decimals.
func (c *Chain) Describe(_ context.Context, _ wallet.Chain, token string) (wallet.Asset, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return wallet.Asset{Token: token, Symbol: token, Decimals: c.Decimals[token]}, nil
}

// Balances lists the sums of a wallet's actions over the whole chain.
func (c *Chain) Balances(_ context.Context, chain wallet.Chain, address string, _ []string) (balances []wallet.Balance, _ error) {
	c.Edit(func(c *Chain) {
		for _, a := range c.Actions {
			if a.Wallet == address {
				asset := wallet.Asset{Token: a.Token, Symbol: a.Symbol, Decimals: a.Decimals, Spam: a.Spam}
				balances = append(balances, wallet.Balance{Asset: asset, Amount: a.Amount})
			}
		}
	})
	return chain.Network().Fold(balances), nil
}

// BalancesAt sums a wallet's actions up to a block.
func (c *Chain) BalancesAt(_ context.Context, _ wallet.Chain, address string, tokens []string, block int64) (provider.Holdings, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.BalanceFault != nil {
		return nil, c.BalanceFault
	}
	if c.Pruned && block < c.Tip {
		return nil, provider.ErrCannotTell
	}
	held := provider.Holdings{wallet.Native: new(big.Int)}
	for _, token := range tokens {
		held[token] = new(big.Int)
	}
	for _, a := range c.Actions {
		if sum := held[a.Token]; sum != nil && a.Wallet == address && a.Block <= block {
			sum.Add(sum, a.Amount)
		}
	}
	delete(held, c.Mute)
	return held, nil
}

// RecentBalances is BalancesAt.
func (c *Chain) RecentBalances(ctx context.Context, chain wallet.Chain, address string, tokens, _ []string, block int64) (provider.Holdings, error) {
	return c.BalancesAt(ctx, chain, address, tokens, block)
}
