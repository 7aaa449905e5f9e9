package registry_test

import (
	"errors"
	"maps"
	"math/big"
	"slices"
	"testing"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

// heldAt sums the true history up to a block, for every token of the whole history.
func (r *rig) heldAt(block int64) (provider.Holdings, []string) {
	held := provider.Holdings{}
	for _, a := range r.Truth(r.wallet) {
		if held[a.Token] == nil {
			held[a.Token] = new(big.Int)
		}
		if a.Block <= block {
			held[a.Token].Add(held[a.Token], a.Amount)
		}
	}
	return held, slices.Collect(maps.Keys(held))
}

func sameHoldings(a, b provider.Holdings) bool {
	return maps.EqualFunc(a, b, func(x, y *big.Int) bool { return x.Cmp(y) == 0 })
}

func TestPastBalancesComeFromTheNodeThatKeepsThem(t *testing.T) {
	r := smallRig(t)
	block := r.FirstBlock() + 40
	want, tokens := r.heldAt(block)
	const noContract = "0x2222222222222222222222222222222222222222"
	r.Inject(walletsim.Fault{Dialect: "uniblock", Match: "eth_getBalance", Body: `{"error":{"code":-32000,"message":"words of its own"}}`})
	router := r.openSpecs(provider.Options{Retries: 5}, r.spec("etherscan"), r.spec("uniblock"), r.spec("evm-rpc"))
	for range 4 {
		got, err := router.BalancesAt(t.Context(), r.chain, r.wallet, append(tokens, noContract), block)
		if err != nil || !sameHoldings(got, want) {
			t.Fatalf("held %v, want %v: %v", got, want, err)
		}
	}
	if state, _, _ := router.Fleet().Endpoints()[1].State(); state != fleet.Healthy {
		t.Errorf("the node without the state is %s", state)
	}
}

func TestStateThatNobodyKeepsCannotBeTold(t *testing.T) {
	t.Parallel()
	r := newRig(t, walletsim.Config{Chain: "evm:1", Span: 100, StateBlocks: 10})
	for _, kind := range []string{"evm-rpc", "etherscan", "bitquery"} {
		_, tokens := r.heldAt(0)
		if _, err := r.open(kind).BalancesAt(t.Context(), r.chain, r.wallet, tokens, r.Head()-10); !errors.Is(err, provider.ErrCannotTell) {
			t.Errorf("%s: %v", kind, err)
		}
	}
	if n := r.Requests("evm-rpc"); n != 2 {
		t.Errorf("the chain id and the refusal took %d requests", n)
	}
}

func TestPresentBalancesServeWhileTheWalletIsIdle(t *testing.T) {
	forEach(t, 24, func(t *testing.T, s subject, r *rig) {
		truth := r.Truth(r.wallet)
		last := truth[len(truth)-1].Block
		want, tokens := r.heldAt(last)
		router := r.open(s.kind)
		got, err := router.RecentBalances(t.Context(), r.chain, r.wallet, tokens, nil, last)
		if s.kind == "bitquery" && errors.Is(err, provider.ErrCannotTell) {
			return
		}
		if err != nil || !sameHoldings(got, want) {
			t.Errorf("held %v, want %v: %v", got, want, err)
		}
		want, _ = r.heldAt(last - 1)
		got, err = router.RecentBalances(t.Context(), r.chain, r.wallet, tokens, nil, last-1)
		if !errors.Is(err, provider.ErrCannotTell) && !sameHoldings(got, want) {
			t.Errorf("before the last transaction it held %v, want %v: %v", got, want, err)
		}
	})
}

func TestListedWalletsShareTheHeadThatFollowsThem(t *testing.T) {
	r := smallRig(t)
	router, ctx, block := r.open("moralis"), provider.SharingListings(t.Context()), r.Head()
	want, tokens := r.heldAt(block)
	for _, address := range []string{r.Address(0), r.wallet} {
		if _, err := router.Balances(ctx, r.chain, address, nil); err != nil {
			t.Fatal(err)
		}
	}
	before := r.Requests("moralis")
	if _, err := router.RecentBalances(ctx, r.chain, r.Address(0), tokens, nil, block); err != nil {
		t.Fatal(err)
	}
	r.SetHead(block + 50_000)
	got, err := router.RecentBalances(ctx, r.chain, r.wallet, tokens, nil, block)
	if n := r.Requests("moralis") - before; err != nil || !sameHoldings(got, want) || n != 1 {
		t.Errorf("held %v, want %v, after %d requests: %v", got, want, n, err)
	}
	if _, err := router.RecentBalances(ctx, r.chain, r.Address(2), tokens, nil, block); !errors.Is(err, provider.ErrCannotTell) {
		t.Errorf("a wallet that was listed after it had been active: %v", err)
	}
}

func TestABlocksHashChangesWithAReorg(t *testing.T) {
	r := smallRig(t)
	hashOf := func(kind string, block int64) string {
		hash, err := r.open(kind).BlockHash(t.Context(), r.chain, block)
		if err != nil {
			t.Fatal(err)
		}
		return hash
	}
	kept, replaced := hashOf("evm-rpc", r.Head()-5), hashOf("evm-rpc", r.Head()-4)
	r.Reorg(5)
	if hashOf("etherscan", r.Head()-5) != kept || hashOf("etherscan", r.Head()-4) == replaced {
		t.Error("the hashes do not show where the fork began")
	}
	if _, err := r.open("moralis").BlockHash(t.Context(), wallet.Ethereum, 1); !errors.Is(err, provider.ErrCannotTell) {
		t.Errorf("without hashes: %v", err)
	}
}
