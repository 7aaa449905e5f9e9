package service_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/config"
	_ "github.com/basalt-indexer/basalt/internal/testkit/loopback" // no test reaches another host
	"github.com/basalt-indexer/basalt/internal/wallet/service"
)

const token = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"

func connect(t *testing.T, section string) (*config.Config, error) {
	path := filepath.Join(t.TempDir(), "config.yml")
	if err := os.WriteFile(path, []byte("wallets: {"+section+"}"), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, _, err := config.Load(config.Options{Path: path, Getenv: func(string) string { return "" }})
	if err == nil {
		_, err = service.Connect(&cfg.Wallets, slog.New(slog.DiscardHandler))
	}
	return cfg, err
}

func TestChainsAndAddressesAreNormalised(t *testing.T) {
	cfg, err := connect(t, `providers: [{type: Etherscan, api_key: the-api-key, chains: [Base, 1]}], accepted_chains: [0x2105],
		spam: {deny: {eth: [`+token+`]}}, consumers: [{name: app, url: "http://localhost:1/in/", secret: whsec_c2l4dGVlbiBieXRlcyBvciBtb3Jl}]`)
	if err != nil {
		t.Fatal(err)
	}
	w := cfg.Wallets
	got := fmt.Sprint(w.Providers[0].Chains, w.AcceptedChains, w.Spam.Deny, w.Consumers[0].URL)
	if want := "[evm:8453 evm:1] [evm:8453] map[evm:1:[" + strings.ToLower(token) + "]]http://localhost:1/in/"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if secrets := cfg.Secrets(); !slices.Contains(secrets, "the-api-key") || !slices.Contains(secrets, w.Consumers[0].Secret) {
		t.Errorf("the secrets are %q", secrets)
	}
}

func TestMistakesNameTheirKey(t *testing.T) {
	for section, want := range map[string]string{
		`providers: [{type: alchemy}]`:                                         "etherscan",
		`providers: [{type: evm-rpc}]`:                                         "wallets.providers",
		`providers: [{type: etherscan, chains: [ether]}]`:                      "wallets.providers[0].chains: unknown chain",
		`providers: [{type: helius, api_key: k}], prices: [{type: oracle}]`:    "defillama",
		`accepted_chains: [solana]`:                                            "wallets.accepted_chains",
		`spam: {deny: {solana: [` + token + `]}}`:                              "wallets.spam.deny.solana[0]",
		`spam: {deny: {eth: [], 1: []}}`:                                       "also listed",
		`spam: {deny: {1: [` + token + `]}, allow: {eth: [` + token + `]}}`:    "both allowed and denied",
		`consumers: [{name: App, url: "http://localhost:1", secret: hunter2}]`: "wallets.consumers[0].secret",
		`takeover_after: 1ms`:                                                  "wallets.takeover_after",
	} {
		if _, err := connect(t, section); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v; want %s", section, err, want)
		}
	}
}
