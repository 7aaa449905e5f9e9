package registry_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/registry"
)

func smallRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, walletsim.Config{Chain: "evm:1", TxPerWallet: 48, Span: 100, Traces: true})
}

// prunedRig's node keeps only the head's state.
func prunedRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, walletsim.Config{Chain: "evm:1", TxPerWallet: 48, Span: 100, StateBlocks: 1})
}

func TestEqualProvidersTakeTurnsAndPoorerOnesWait(t *testing.T) {
	r := smallRig(t)
	pages := r.pages(r.open("evm-rpc", "etherscan", "moralis"), r.query(20))
	r.check(pages)
	if got := sources(pages); len(got) != len(pages) || len(got) < 4 || pages[0].Better != 0 || r.Requests("evm-rpc") > 0 {
		t.Errorf("the pages are from %v", got)
	}
}

func TestAPoorerProviderStandsInUnlessRuledOut(t *testing.T) {
	r := prunedRig(t)
	r.Inject(walletsim.Fault{Dialect: "etherscan", Status: http.StatusServiceUnavailable})
	router, q := r.open("etherscan", "evm-rpc"), r.query(20)
	pages := r.pages(router, q)
	if r.check(pages); pages[0].Quality != wallet.NoInternal || pages[0].Better != wallet.Exact {
		t.Errorf("the first page is %s and could be %s", pages[0].Quality, pages[0].Better)
	}
	q.MinQuality = wallet.Exact
	if _, err := router.History(t.Context(), q); !errors.Is(err, provider.ErrUnavailable) || !strings.Contains(err.Error(), "503") {
		t.Errorf("with a floor: %v", err)
	}
	// A floor that no provider reaches is no floor.
	r.check(r.pages(r.open("evm-rpc"), q))
}

func TestAFaultWithOneWalletIsNoOutage(t *testing.T) {
	r := smallRig(t)
	r.Inject(walletsim.Fault{Dialect: "moralis", Match: r.wallet, Status: http.StatusInternalServerError})
	_, err := r.open("moralis").History(t.Context(), r.query(0))
	if err == nil || errors.Is(err, provider.ErrUnavailable) || errors.Is(err, provider.ErrInvalid) {
		t.Errorf("the error is: %v", err)
	}
}

func TestAFailedCountDoesNotRestTheProvider(t *testing.T) {
	r := smallRig(t)
	r.Inject(walletsim.Fault{Dialect: "moralis", Match: "/stats", Status: http.StatusForbidden})
	router := r.openSpecs(provider.Options{Retries: 5}, r.spec("moralis"))
	_, err := router.Count(t.Context(), r.chain, r.wallet, 10)
	if state, _, _ := router.Fleet().Endpoints()[0].State(); err == nil || state != fleet.Healthy || r.Requests("moralis") != 1 {
		t.Errorf("after %d requests it is %s: %v", r.Requests("moralis"), state, err)
	}
}

func TestRetriesOutlastPassingFaults(t *testing.T) {
	r := smallRig(t)
	r.Inject(walletsim.Fault{Dialect: "moralis", Times: 1, Hang: true})
	r.Inject(walletsim.Fault{Dialect: "moralis", Times: 1, Status: http.StatusTooManyRequests})
	router := r.openSpecs(provider.Options{Timeout: time.Second, Retries: 5}, r.spec("moralis"))
	r.check(r.pages(router, r.query(0)))
	if stats := router.Fleet().Endpoints()[0].Stats(); stats.Errors < 2 {
		t.Errorf("the statistics are %+v", stats)
	}
}

func TestASpentQuotaRestsTheProvider(t *testing.T) {
	for kind, fault := range map[string]walletsim.Fault{
		"etherscan": {Body: `{"status":"0","message":"NOTOK","result":"Max daily rate limit reached"}`},
		"moralis":   {Status: 401, Body: `{"message":"Your plan: free-plan-daily total included usage has been consumed"}`},
		"bitquery":  {Status: 402, Body: `points limit exceeded`},
	} {
		r := newRig(t, walletsim.Config{Chain: "evm:1"})
		fault.Dialect = kind
		r.Inject(fault)
		router := r.openSpecs(provider.Options{Retries: 5}, r.spec(kind))
		for range 3 {
			if _, err := router.Head(t.Context(), r.chain); !errors.Is(err, provider.ErrUnavailable) || !strings.Contains(err.Error(), "quota") {
				t.Errorf("%s: %v", kind, err)
			}
		}
		if r.Requests(kind) != 1 {
			t.Errorf("%s was asked %d times", kind, r.Requests(kind))
		}
	}
}

func TestBadQuestionsAreRefusedWithoutARequest(t *testing.T) {
	r := smallRig(t)
	router := r.open("moralis")
	for name, change := range map[string]func(*provider.Query){
		"a path":         func(q *provider.Query) { q.Wallet = "../" + q.Wallet },
		"upper case":     func(q *provider.Query) { q.Wallet = strings.ToUpper(q.Wallet) },
		"an empty range": func(q *provider.Query) { q.Range = span.Range{From: 5, To: 4} },
	} {
		q := r.query(0)
		change(&q)
		if _, err := router.History(t.Context(), q); !errors.Is(err, provider.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := router.Head(t.Context(), wallet.Solana); !errors.Is(err, provider.ErrUnsupported) || r.Requests("moralis") > 0 {
		t.Errorf("another chain: %v", err)
	}
}

func TestANodeOfAnotherChainIsNotBelieved(t *testing.T) {
	r := smallRig(t)
	spec := r.spec("evm-rpc")
	spec.Chains[0] = "evm:137"
	if _, err := r.openSpecs(provider.Options{}, spec).Head(t.Context(), "evm:137"); fleet.ClassOf(err) != fleet.WrongChain {
		t.Errorf("EVM: %v", err)
	}
	devnet := canned{"getGenesisHash": result(`"EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG"`)}
	if _, err := devnet.router(t, "solana-rpc", wallet.Solana).Head(t.Context(), wallet.Solana); fleet.ClassOf(err) != fleet.WrongChain {
		t.Errorf("Solana: %v", err)
	}
}

func TestSpecsAreChecked(t *testing.T) {
	const url = "http://127.0.0.1:1"
	for want, spec := range map[string]provider.Spec{
		"use one of evm-rpc":   {Type: "infura"},
		"url is missing":       {Type: "evm-rpc"},
		"api_key is missing":   {Type: "helius"},
		"takes no api_key":     {Type: "evm-rpc", URL: url, APIKey: key},
		"serves one chain":     {Type: "evm-rpc", URL: url, Chains: []wallet.Chain{"evm:1", "evm:10"}},
		"does not serve":       {Type: "etherscan", URL: url, Chains: []wallet.Chain{wallet.Solana}},
		"scan_blocks":          {Type: "evm-rpc", URL: url, ScanBlocks: provider.MaxScanBlocks + 1},
		"must look like":       {Type: "evm-rpc", URL: "node:8545/" + key},
		"a public node will d": {Type: "debank", URL: url},
	} {
		if _, err := registry.Open([]provider.Spec{spec}, provider.Options{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}

func TestSpamIsFlaggedAndKept(t *testing.T) {
	r := smallRig(t)
	actions := r.pages(r.open("moralis"), r.query(0))[0].Actions
	if !slices.ContainsFunc(actions, func(a wallet.Action) bool { return a.Spam }) ||
		slices.ContainsFunc(actions, func(a wallet.Action) bool { return a.Spam != (a.Token == r.SpamToken()) }) {
		t.Error("the spam flag is not on exactly the spam token")
	}
}
