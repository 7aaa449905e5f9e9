package registry_test

import (
	"fmt"
	"math/big"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	_ "github.com/basalt-indexer/basalt/internal/testkit/loopback" // no test reaches another host
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/registry"
)

const key = "key-that-must-stay-inside"

// rig is a simulated chain behind a server, and the wallet under test.
type rig struct {
	*walletsim.World
	t      *testing.T
	url    string
	chain  wallet.Chain
	wallet string
}

func newRig(t *testing.T, cfg walletsim.Config) *rig {
	cfg.Seed, cfg.Key, cfg.Wallets = 7, key, max(cfg.Wallets, 2)
	cfg.HeadTime = time.Now().Add(-24 * time.Hour)
	world := walletsim.New(cfg)
	server := httptest.NewServer(world)
	t.Cleanup(server.Close)
	return &rig{World: world, t: t, url: server.URL, chain: wallet.Chain(cfg.Chain), wallet: world.Address(1)}
}

func (r *rig) spec(kind string) provider.Spec {
	spec := provider.Spec{Type: kind, Name: kind, URL: r.url + "/" + kind, Chains: []wallet.Chain{r.chain}}
	if kind != "evm-rpc" && kind != "solana-rpc" {
		spec.APIKey = key
	}
	return spec
}

// open returns a router over the given types, with a node for those that need a reader.
func (r *rig) open(kinds ...string) *provider.Router {
	if slices.Contains(kinds, "mobula") || slices.Contains(kinds, "debank") {
		kinds = append(kinds, "evm-rpc")
	}
	var specs []provider.Spec
	for _, kind := range kinds {
		specs = append(specs, r.spec(kind))
	}
	return r.openSpecs(provider.Options{}, specs...)
}

func (r *rig) openSpecs(opts provider.Options, specs ...provider.Spec) *provider.Router {
	r.t.Helper()
	if opts.Timeout == 0 {
		opts.Timeout = time.Minute
	}
	router, err := registry.Open(specs, opts)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(router.Fleet().Close)
	return router
}

func (r *rig) query(limit int) provider.Query {
	return provider.Query{Chain: r.chain, Wallet: r.wallet, Range: span.Range{From: r.FirstBlock(), To: r.Head()}, Limit: limit}
}

// pages reads a query to its end as sync does, and holds each page to the seam's contract.
func (r *rig) pages(router *provider.Router, q provider.Query) (pages []provider.Page) {
	r.t.Helper()
	for !q.Range.Empty() {
		page, err := router.History(r.t.Context(), q)
		if err != nil {
			r.t.Fatalf("blocks %s: %v", q.Range, err)
		}
		if page.Covered.Empty() || page.Covered.From != q.Range.From || page.Covered.To > q.Range.To {
			r.t.Fatalf("asked for %s, covered %s", q.Range, page.Covered)
		}
		if !slices.IsSortedFunc(page.Actions, wallet.Compare) {
			r.t.Errorf("the actions of %s are out of order", page.Covered)
		}
		if n := len(page.Actions); n > 0 {
			first, last := page.Actions[0].Block, page.Actions[n-1].Block
			if !page.Covered.Covers(span.Range{From: first, To: last}) || q.Limit > 0 && n > q.Limit && first != last {
				r.t.Fatalf("%d actions in blocks %d to %d, for %s with a limit of %d", n, first, last, page.Covered, q.Limit)
			}
		}
		pages, q.Range.From, q.Accounts = append(pages, page), page.Covered.To+1, page.Accounts
	}
	return pages
}

// blindness is what a page's source cannot see.
func blindness(page provider.Page) walletsim.Blindness {
	switch {
	case page.Quality == wallet.TokensOnly:
		return walletsim.ToInternal | walletsim.ToCoinOnly
	case page.Quality == wallet.NoInternal:
		return walletsim.ToInternal
	case page.Source == "mobula":
		return walletsim.ToFailed
	}
	return walletsim.ToNothing
}

// differences compares pages with the truth in both directions. Only the coin
// of an approximate page may be off, by the error of a float.
func (r *rig) differences(pages []provider.Page) (found []string) {
	seen := map[walletsim.Blindness][]walletsim.Action{}
	for _, page := range pages {
		blind := blindness(page)
		if seen[blind] == nil {
			seen[blind] = r.Seen(r.wallet, blind)
		}
		want := map[string]walletsim.Action{}
		for _, a := range seen[blind] {
			if page.Covered.Contains(a.Block) {
				want[a.ID] = a
			}
		}
		for _, got := range page.Actions {
			a, ok := want[got.ID]
			delete(want, got.ID)
			if !ok {
				found = append(found, fmt.Sprintf("%s has an extra %+v", page.Source, got))
				continue
			}
			slack := new(big.Int)
			if page.Quality == wallet.Approximate && got.Token == wallet.Native && got.Kind == wallet.Move {
				slack.Quo(a.Amount, big.NewInt(1e14))
			}
			if new(big.Int).Sub(got.Amount, a.Amount).CmpAbs(slack) > 0 || got.Block != a.Block || !got.Time.Equal(a.Time) ||
				got.Decimals != a.Decimals || got.TxHash != a.TxHash || got.Token != a.Token || string(got.Kind) != a.Kind {
				found = append(found, fmt.Sprintf("%s has %+v, want %+v", page.Source, got, a))
			}
		}
		for _, a := range want {
			found = append(found, fmt.Sprintf("%s misses %+v", page.Source, a))
		}
	}
	return found
}

func (r *rig) check(pages []provider.Page) {
	r.t.Helper()
	if found := r.differences(pages); len(found) > 0 {
		r.t.Errorf("%d differences from the truth, the first: %s", len(found), found[0])
	}
}

func sources(pages []provider.Page) (names []string) {
	for _, page := range pages {
		names = append(names, page.Source)
	}
	return slices.Compact(names)
}
