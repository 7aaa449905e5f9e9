package registry_test

import (
	"errors"
	"maps"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/registry"
)

// subject is one provider on one chain.
type subject struct {
	kind    string
	chain   wallet.Chain
	quality wallet.Quality
	backup  string // another provider of the chain
	history string // what marks a request that is made in the middle of a history
}

var subjects = []subject{
	{"evm-rpc", wallet.Ethereum, wallet.Exact, "uniblock", "eth_getTransactionReceipt"},
	{"uniblock", wallet.Ethereum, wallet.Exact, "evm-rpc", "eth_getTransactionReceipt"},
	{"etherscan", wallet.Ethereum, wallet.Exact, "moralis", "tokentx"},
	{"moralis", wallet.Ethereum, wallet.Exact, "bitquery", "/history"},
	{"bitquery", wallet.Ethereum, wallet.Exact, "etherscan", "Transfers("},
	{"mobula", wallet.Ethereum, wallet.Approximate, "debank", "activity"},
	{"debank", wallet.Ethereum, wallet.Approximate, "mobula", "history_list"},
	{"solana-rpc", wallet.Solana, wallet.Exact, "helius", "getTransaction"},
	{"uniblock", wallet.Solana, wallet.Exact, "solana-rpc", "getTransaction"},
	{"helius", wallet.Solana, wallet.Exact, "uniblock", "/addresses/"},
}

// forEach runs a test for every subject, on one history for each kind of chain.
func forEach(t *testing.T, txs int, test func(*testing.T, subject, *rig)) {
	for _, s := range subjects {
		t.Run(s.kind+" on "+s.chain.Network().Name, func(t *testing.T) {
			t.Parallel()
			test(t, s, newRig(t, walletsim.Config{Chain: string(s.chain), TxPerWallet: txs, Span: int64(txs/3 + 40), LogRange: 100, Traces: s.quality == wallet.Exact}))
		})
	}
}

func TestEveryTypeIsASubject(t *testing.T) {
	for _, kind := range registry.Types() {
		if !slices.ContainsFunc(subjects, func(s subject) bool { return s.kind == kind }) {
			t.Errorf("%s is not in the conformance suite", kind)
		}
	}
}

// The history is long enough to fill the largest page of every provider.
func TestHistoryAcrossPageBorders(t *testing.T) {
	if testing.Short() {
		t.Skip("reads a long history from each provider")
	}
	forEach(t, 1380, func(t *testing.T, s subject, r *rig) {
		q := r.query(1400)
		if !slices.Contains([]string{"etherscan", "moralis", "bitquery", "helius"}, s.kind) {
			// These make requests for each transaction, and cross their borders in the first fifth.
			q.Range, q.Limit = q.Range.Head(q.Range.Len()/5+10), 300
		}
		pages := r.pages(r.open(s.kind), q)
		r.check(pages)
		if len(pages) < 2 || !slices.Equal(sources(pages), []string{s.kind}) || pages[0].Quality != s.quality {
			t.Errorf("%d pages from %v, the first %s", len(pages), sources(pages), pages[0].Quality)
		}
	})
}

func TestALimitOfOneStillGivesWholeBlocks(t *testing.T) {
	forEach(t, 24, func(_ *testing.T, s subject, r *rig) { r.check(r.pages(r.open(s.kind), r.query(1))) })
}

func TestARangeInTheMiddleHasNothingOfItsNeighbours(t *testing.T) {
	forEach(t, 60, func(_ *testing.T, s subject, r *rig) {
		truth, q := r.Truth(r.wallet), r.query(0)
		q.Range = span.Range{From: truth[30].Block, To: truth[70].Block}
		r.check(r.pages(r.open(s.kind), q))
	})
}

func TestFailoverInMidHistory(t *testing.T) {
	forEach(t, 120, func(t *testing.T, s subject, r *rig) {
		router, q := r.open(s.kind, s.backup), r.query(30)
		first, err := router.History(t.Context(), q)
		if err != nil || first.Source != s.kind {
			t.Fatalf("the first page is from %q: %v", first.Source, err)
		}
		// The backup takes its turn, and the subject dies after one more request.
		r.Inject(walletsim.Fault{Dialect: s.kind, Match: s.history, After: 1, Status: http.StatusBadGateway})
		q.Range.From, q.Limit, q.Accounts = first.Covered.To+1, 40, first.Accounts
		pages := append([]provider.Page{first}, r.pages(router, q)...)
		r.check(pages)
		if last := pages[len(pages)-1]; last.Source != s.backup || router.Fleet().Endpoints()[0].Stats().Errors == 0 {
			t.Errorf("the pages are from %v", sources(pages))
		}
	})
}

func TestNoProviderClaimsBlocksAboveItsHead(t *testing.T) {
	forEach(t, 24, func(t *testing.T, s subject, r *rig) {
		router, q := r.open(s.kind), r.query(0)
		q.Range.To += 30
		page, err := router.History(t.Context(), q)
		if head, headErr := router.Head(t.Context(), r.chain); err != nil || headErr != nil || head != r.Head() || page.Covered.To != head {
			t.Fatalf("covered %s (%v) with the head at %d (%v), want %d", page.Covered, err, head, headErr, r.Head())
		}
		q.Range.From = page.Covered.To + 1
		if _, err := router.History(t.Context(), q); !errors.Is(err, provider.ErrUnavailable) {
			t.Fatalf("above the head: %v", err)
		}
		r.SetHead(q.Range.To)
		r.check(r.pages(router, q))
	})
}

func TestAReorgIsReadAfresh(t *testing.T) {
	forEach(t, 48, func(t *testing.T, s subject, r *rig) {
		router := r.open(s.kind)
		before := r.pages(router, r.query(0))
		r.Reorg(20)
		if len(r.differences(before)) == 0 {
			t.Fatal("the comparison does not notice the reorg")
		}
		r.check(r.pages(router, r.query(0)))
	})
}

func TestBlockAt(t *testing.T) {
	forEach(t, 24, func(t *testing.T, s subject, r *rig) {
		router := r.open(s.kind)
		for _, at := range []time.Time{r.Time(r.Head() - 7), r.Time(r.Head() - 400_000).Add(time.Second), r.Time(1_000_001)} {
			block, err := router.BlockAt(t.Context(), r.chain, at)
			// The slot before a Solana block may be a skipped one.
			if err != nil || r.Time(block+1).Before(at) || !r.Time(block-1).Before(at) || r.chain.IsEVM() && r.Time(block).Before(at) {
				t.Errorf("the block at %s is %d of %s: %v", at, block, r.Time(block), err)
			}
		}
		if block, err := router.BlockAt(t.Context(), r.chain, r.Time(0).AddDate(-1, 0, 0)); block != 0 || err != nil {
			t.Errorf("the block after a time before the first is %d: %v", block, err)
		}
		if block, err := router.BlockAt(t.Context(), r.chain, time.Now()); block != r.Head() || err != nil {
			t.Errorf("the block after the last is %d: %v", block, err)
		}
	})
}

func TestBalancesAreTheSumOfTheHistory(t *testing.T) {
	forEach(t, 36, func(t *testing.T, s subject, r *rig) {
		sums := map[string]*big.Int{}
		decimals := map[string]int{}
		for _, a := range r.Truth(r.wallet) {
			if sums[a.Token] == nil {
				sums[a.Token], decimals[a.Token] = new(big.Int), a.Decimals
			}
			sums[a.Token].Add(sums[a.Token], a.Amount)
		}
		balances, err := r.open(s.kind).Balances(t.Context(), r.chain, r.wallet, slices.Collect(maps.Keys(sums)))
		if s.kind == "bitquery" && errors.Is(err, provider.ErrUnsupported) {
			return
		}
		if err != nil || len(balances) != len(sums) {
			t.Fatalf("%d balances, want %d: %v", len(balances), len(sums), err)
		}
		for _, b := range balances {
			if sums[b.Token] == nil || b.Amount.Cmp(sums[b.Token]) != 0 || b.Decimals != decimals[b.Token] {
				t.Errorf("%+v is %s, want %s", b.Asset, b.Amount, sums[b.Token])
			}
		}
	})
}

func TestCountIsALowerBound(t *testing.T) {
	forEach(t, 120, func(t *testing.T, s subject, r *rig) {
		n, err := r.open(s.kind).Count(t.Context(), r.chain, r.wallet, 10_000)
		if s.kind == "bitquery" && errors.Is(err, provider.ErrUnsupported) {
			return
		}
		if err != nil || n < 90 || n > 120 {
			t.Errorf("counted %d of 120 transactions, 90 of them sent: %v", n, err)
		}
	})
}

// A hollow reply must never pass for an empty history.
func TestNonsenseIsNeverAPage(t *testing.T) {
	forEach(t, 24, func(t *testing.T, s subject, r *rig) {
		for _, body := range []string{"", "null", "{}", "<html>", `{"result":null}`, `{"status":"1","result":"x"}`, `[{}]`,
			`{"result":[{}],"data":[{}],"history_list":[{}]}`, `{"result":{}}`, `{"data":{"EVM":{"rows":[{}]}}}`, `{"result":[`} {
			lift := r.Inject(walletsim.Fault{Dialect: s.kind, Match: s.history, Body: body})
			q := r.query(0)
			q.MinQuality, q.Range.From = s.quality, r.Truth(r.wallet)[0].Block
			if page, err := r.open(s.kind).History(t.Context(), q); err == nil {
				t.Errorf("%q gave %d actions for blocks %s", body, len(page.Actions), page.Covered)
			}
			lift()
		}
	})
}

func TestARefusedKeyIsNamedAndNotShown(t *testing.T) {
	forEach(t, 24, func(t *testing.T, s subject, r *rig) {
		spec := r.spec(s.kind)
		if spec.APIKey == "" {
			return
		}
		spec.APIKey = "a-wrong-secret"
		specs, q := []provider.Spec{spec}, r.query(0)
		q.MinQuality = s.quality
		if s.quality == wallet.Approximate {
			specs = append(specs, r.spec("evm-rpc"))
		}
		_, err := r.openSpecs(provider.Options{}, specs...).History(t.Context(), q)
		if !errors.Is(err, provider.ErrUnavailable) || !strings.Contains(err.Error(), "api_key") || strings.Contains(err.Error(), spec.APIKey) {
			t.Errorf("the error is: %v", err)
		}
	})
}

func TestL1FeesOnARollup(t *testing.T) {
	for _, s := range subjects {
		if s.chain.IsEVM() {
			t.Run(s.kind, func(t *testing.T) {
				r := newRig(t, walletsim.Config{Chain: "evm:8453", TxPerWallet: 36, Span: 50, Traces: s.quality == wallet.Exact})
				pages := r.pages(r.open(s.kind), r.query(25))
				r.check(pages)
				if (pages[0].Quality == wallet.Exact) != slices.Contains([]string{"etherscan", "evm-rpc", "uniblock"}, s.kind) {
					t.Errorf("the first page is %s", pages[0].Quality)
				}
			})
		}
	}
}
