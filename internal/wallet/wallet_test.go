package wallet_test

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

const (
	me   = "0xd6f2f8a2d6bd2f06234a95e61b55f41676cbe50d"
	them = "0x1111111111111111111111111111111111111111"
	usdc = "0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48"
	hash = "0x1b6c3fe84ed4f8f273a54c3e3f6ba80f843522c6a19220a05089104fc54b09ba"
)

func TestActionIDVectors(t *testing.T) {
	for want, got := range map[string]string{
		"cf92a61a46600c9": wallet.ActionID(wallet.Ethereum, hash, me, wallet.Native, wallet.Move),
		"84abe4d5e808caf": wallet.ActionID(wallet.Ethereum, hash, me, usdc, wallet.Move),
		"a78ced13bc64789": wallet.ActionID(wallet.Ethereum, hash, me, wallet.Native, wallet.Fee),
	} {
		if got != want {
			t.Errorf("id is %s, want %s", got, want)
		}
	}
}

func TestParseChain(t *testing.T) {
	for in, want := range map[string]wallet.Chain{
		"Ethereum": "evm:1", " ETH ": "evm:1", "1": "evm:1", "0x1": "evm:1", "EVM:001": "evm:1", "eip155:8453": "evm:8453",
		"0X2105": "evm:8453", "Arbitrum One": "evm:42161", "1337": "evm:1337", "SOLANA": "solana",
		"Ethereum Mainnet": "evm:1", "OP Mainnet": "evm:10", "BNB Chain": "evm:56", "BNB Smart Chain (BEP20)": "evm:56", "gnosis_chain": "evm:100",
		"Avalanche C-Chain": "evm:43114", "Ethereum (Sepolia)": "", "1 chain": "",
		"": "", "0": "", "-1": "", "evm:": "", "1.0": "", "bitcoin": "", "99999999999999999999": "",
	} {
		if got, err := wallet.ParseChain(in); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseChain(%q) = %q, %v; want %q", in, got, err, want)
		}
	}
}

func TestAddress(t *testing.T) {
	const sol = "54r6W445JsjDf5UGzmVtcczsPpgg3B3J16USuNcu1EY"
	for _, c := range []struct {
		chain    wallet.Chain
		in, want string
	}{
		{wallet.Ethereum, " " + strings.ToUpper(me) + "\t", me},
		{wallet.Ethereum, me[:41], ""},
		{wallet.Ethereum, me[:41] + "g", ""},
		{wallet.Ethereum, me[:41] + "\x10", ""},
		{wallet.Ethereum, me[2:], ""},
		{wallet.Ethereum, sol, ""},
		{wallet.Solana, sol, sol},
		{wallet.Solana, strings.Repeat("1", 32), strings.Repeat("1", 32)},
		{wallet.Solana, sol[:40], ""},
		{wallet.Solana, sol[:42] + "0", ""},
		{wallet.Solana, sol[:41] + "é", ""},
		{wallet.Solana, me, ""},
		{wallet.Solana, "", ""},
	} {
		got, err := c.chain.Address(c.in)
		if got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%s: Address(%q) = %q, %v; want %q", c.chain, c.in, got, err, c.want)
		}
		if guess := wallet.GuessChain(c.in); err == nil && guess != c.chain {
			t.Errorf("GuessChain(%q) = %s", c.in, guess)
		}
	}
}

func TestWhatIsMistakenForAnAddressIsNamed(t *testing.T) {
	for given, want := range map[string]string{
		"vitalik.eth": "an ENS name", "pay.Alice.ETH": "an ENS name", "bonfida.sol": "a name", "0xabc.eth": "an ENS name",
		"cosmos1qypqxpq9qcrsszg2pvxq6rs0zqg3yyc5lzv7xu": "bech32", "lava@1qypqxpq9qcrsszg2pvxq6rs0zqg3yyc5lzv7xu": "bech32",
		"bc1qar0srrr7xfkvy5l643lydnw9re59gtzzwf5mdq": "bech32", "BC1QAR0SRRR7XFKVY5L643LYDNW9RE59GTZZWF5MDQ": "bech32",
		"c4e1qypqxpq9qcrsszg2pvxq6rs0zqg3yyc5lzv7xu": "bech32", "X-avax1qypqxpq9qcrsszg2pvxq6rs0zqg3yyc5lzv7xu": "bech32",
		"1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa": "Bitcoin", "TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t": "Tron",
		"base:" + me: "other text", "https://etherscan.io/address/" + me: "other text",
		me[2:]: "without its 0x", hash: "64 hex digits",
	} {
		for _, chain := range []wallet.Chain{wallet.Ethereum, wallet.Solana} {
			if _, err := chain.Address(given); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), hash) {
				t.Errorf("%s on %s: %v", given, chain, err)
			}
		}
	}
}

func TestChecksums(t *testing.T) {
	for _, right := range []string{"0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"} {
		for given, warns := range map[string]bool{
			right: false, strings.ToLower(right): false, strings.ToUpper(right): false,
			strings.Replace(right, "B", "b", 1): true, strings.Replace(right, "9", "8", 1): true,
		} {
			if warning := wallet.ChecksumWarning(given); (warning != "") != warns {
				t.Errorf("%s: %q", given, warning)
			}
		}
	}
}

func amounts(tx *wallet.Tx) map[string]string {
	got := map[string]string{}
	for _, a := range tx.AppendActions(nil) {
		got[string(a.Kind)+" "+a.Token] = a.Amount.String()
	}
	return got
}

func TestWrappingNetsToNothingWhicheverPartsASourceShows(t *testing.T) {
	n, five := wallet.Ethereum.Network(), big.NewInt(5)
	weth := wallet.Asset{Token: n.Wrapped}
	for shown := range 16 {
		coin, transfer, event, minter := shown&1 != 0, shown&2 != 0, shown&4 != 0, []string{wallet.ZeroAddress, n.Wrapped}[shown/8]
		if !coin && !event {
			continue // a bare mint or burn is a real movement
		}
		wrap, unwrap := &wallet.Tx{Network: &n, Wallet: me}, &wallet.Tx{Network: &n, Wallet: me}
		if coin {
			wrap.Transfer(n.Coin(), me, n.Wrapped, five)
			unwrap.Transfer(n.Coin(), n.Wrapped, me, five)
		}
		if transfer {
			wrap.Transfer(weth, minter, me, five)
			unwrap.Transfer(weth, me, minter, five)
		}
		if event {
			wrap.Deposit(five)
			unwrap.Withdrawal(five)
		}
		for _, tx := range []*wallet.Tx{wrap, unwrap} {
			if len(tx.Net()) != 2 || len(amounts(tx)) != 0 {
				t.Errorf("coin %v, transfer %v, event %v: net %v, actions %v", coin, transfer, event, tx.Net(), amounts(tx))
			}
		}
	}
}

func TestWrappingForAnotherIsAnOutflow(t *testing.T) {
	n := wallet.Chain("evm:42161").Network()
	tx := &wallet.Tx{Network: &n, Wallet: me}
	tx.Transfer(n.Coin(), me, n.Wrapped, big.NewInt(5))
	if got := amounts(tx); got["move native"] != "-5" {
		t.Errorf("actions are %v", got)
	}
}

func TestAMovementCountsOnceUnderWhicheverFaceItShows(t *testing.T) {
	const oldEURe, newEURe = "0xcb444e90d8198415266c6a2724b7900fb12fc56e", "0x420ca0f9b9b604ce0fd9c18ef134c705e5fa3430"
	for _, c := range []struct {
		chain        wallet.Chain
		alias, asset string
	}{
		{wallet.Ethereum, wallet.SystemAddress, wallet.Native},
		{"evm:10", "0xdeaddeaddeaddeaddeaddeaddeaddeaddead0000", wallet.Native},
		{"evm:137", "0x0000000000000000000000000000000000001010", wallet.Native},
		{"evm:324", "0x000000000000000000000000000000000000800a", wallet.Native},
		{"evm:100", oldEURe, newEURe},
	} {
		n := c.chain.Network()
		for _, faces := range [][]string{{c.alias}, {c.asset}, {c.alias, c.asset}} {
			tx := &wallet.Tx{Network: &n, Wallet: me}
			var listed []wallet.Balance
			for _, face := range faces {
				tx.Transfer(wallet.Asset{Token: face}, them, me, big.NewInt(7))
				tx.Transfer(wallet.Asset{Token: face}, me, them, big.NewInt(2))
				listed = append(listed, wallet.Balance{Asset: wallet.Asset{Token: face}, Amount: big.NewInt(5)})
			}
			if got := amounts(tx); !maps.Equal(got, map[string]string{"move " + c.asset: "5"}) {
				t.Errorf("on %s, %v give the actions %v", c.chain, faces, got)
			}
			if held := n.Fold(listed); len(held) != 1 || held[0].Token != c.asset || held[0].Amount.Int64() != 5 {
				t.Errorf("on %s, %v give the balances %v", c.chain, faces, held)
			}
		}
	}
	gnosis := wallet.Chain("evm:100").Network()
	restated := &wallet.Tx{Network: &gnosis, Wallet: me, Hash: "0x3d64da1ffb038e3c76ab895d151d9823350f183f2821c9bd2ab49fc0ee583e93"}
	restated.Transfer(wallet.Asset{Token: newEURe}, wallet.ZeroAddress, me, big.NewInt(5))
	if got := amounts(restated); len(got) > 0 {
		t.Errorf("the new contract's announcement of an old balance gives %v", got)
	}
}

func TestBuiltInAddressesAreCanonical(t *testing.T) {
	for _, id := range []uint64{1, 10, 25, 56, 100, 137, 324, 747, 2741, 8453, 42161, 42220, 43114, 59144} {
		n := wallet.EVM(id).Network()
		for _, address := range slices.Concat(n.Stablecoins, slices.Collect(maps.Keys(n.Aliases)), slices.Collect(maps.Values(n.Aliases))) {
			if canonical, _ := n.Chain.Address(address); canonical != address && address != wallet.Native {
				t.Errorf("%s has %s", n.Name, address)
			}
		}
		if len(n.Stablecoins) == 0 || n.Prices.Coin == "" {
			t.Errorf("%s lacks stablecoins or prices", n.Name)
		}
	}
}

func TestPolygonsCoinIsPricedAsMaticBeforePOL(t *testing.T) {
	names := wallet.Chain("evm:137").Network().Prices
	for month, want := range map[time.Month]string{time.August: "matic-network", time.October: "polygon-ecosystem-token"} {
		if got := names.CoinAt(time.Date(2024, month, 1, 0, 0, 0, 0, time.UTC)); got != want {
			t.Errorf("in %s 2024 it is %s", month, got)
		}
	}
}

func TestImpossibleAmountIsCappedAndFlagged(t *testing.T) {
	n := wallet.Ethereum.Network()
	tx := &wallet.Tx{Network: &n, Wallet: me}
	for range 20 {
		tx.Transfer(wallet.Asset{Token: usdc}, me, them, new(big.Int).Lsh(big.NewInt(1), 255))
	}
	if a := tx.AppendActions(nil)[0]; !a.Spam || a.Amount.BitLen() != 256 || a.Amount.Sign() >= 0 {
		t.Errorf("action is %+v", a)
	}
}

func TestActionsAreTheNetOfTheTransfers(t *testing.T) {
	n := wallet.Ethereum.Network()
	rapid.Check(t, func(t *rapid.T) {
		tx := &wallet.Tx{Network: &n, Wallet: me, Fee: big.NewInt(rapid.Int64Range(0, 2).Draw(t, "fee"))}
		sums := map[string]int64{"fee native": -tx.Fee.Int64()}
		party := rapid.SampledFrom([]string{me, them})
		for range rapid.IntRange(0, 12).Draw(t, "transfers") {
			token := rapid.SampledFrom([]string{wallet.Native, n.Wrapped, usdc}).Draw(t, "token")
			from, to, amount := party.Draw(t, "from"), party.Draw(t, "to"), rapid.Int64Range(0, 3).Draw(t, "amount")
			tx.Transfer(wallet.Asset{Token: token}, from, to, big.NewInt(amount))
			key := "move " + strings.Replace(token, n.Wrapped, wallet.Native, 1)
			if to == me {
				sums[key] += amount
			}
			if from == me {
				sums[key] -= amount
			}
		}
		want := map[string]string{}
		for key, sum := range sums {
			if sum != 0 {
				want[key] = big.NewInt(sum).String()
			}
		}
		if got := amounts(tx); !maps.Equal(got, want) {
			t.Fatalf("actions are %v, want %v", got, want)
		}
	})
}

func TestLooksLikeSpam(t *testing.T) {
	for _, symbol := range []string{"Visit usd-gift.org", "https://x", "PRIZE.COM", "$ Claim on t.me/x", "USD\u0421", "US\u200bDT", strings.Repeat("A", 300),
		"ЕТН", "ΕΤΗ", "USDϹ", "ＵＳＤＣ", "𝐔𝐒𝐃𝐓", "ꓴꓢꓓꓔ", "ÚSDT", "USDⅭ", "ՍSDC", "ΡΕΡΕ", "USDC\u3164", "ｐｒｉｚｅ．ｃｏｍ"} {
		if !wallet.LooksLikeSpam(symbol) {
			t.Errorf("%q passes", symbol)
		}
	}
	for _, symbol := range []string{"", "USDC", "USDC.e", "BTC.b", "USD₮0", "$WIF", "UNI-V2", "CLAIM", "yvCurve-stETH", "PT-sUSDE-27MAR2025", "币安人生", "ΞVE", "USD₮", "PÉPE", "РУБЛЬ", "µUSD", "🐸"} {
		if wallet.LooksLikeSpam(symbol) {
			t.Errorf("%q is taken for spam", symbol)
		}
	}
}
