package wire_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

func TestAmountsAreExactOrRefused(t *testing.T) {
	for in, want := range map[wire.Scalar]string{
		"10083924460996717903453391": "10083924460996717903453391", "0xff": "255", "007": "7", "0": "0",
		"9999999999999999999": "9999999999999999999", "18446744073709551616": "18446744073709551616",
		wire.Scalar(strings.Repeat("9", 38)): strings.Repeat("9", 38), wire.Scalar(strings.Repeat("9", 39)): strings.Repeat("9", 39),
		"": "", "0x": "", "-1": "", "1.5": "", "1e3": "", "1_000": "", "true": "", wire.Scalar("0x1" + strings.Repeat("0", 64)): "",
	} {
		var c wire.Check
		if got := c.Amount("value", in).String(); (c.Err() == nil) != (want != "") || want != "" && got != want {
			t.Errorf("%q is %s: %v", in, got, c.Err())
		}
	}
}

func TestATokensOwnWordsAreHarmless(t *testing.T) {
	c := wire.Check{Chain: wallet.Ethereum}
	if asset := c.Asset(wallet.ZeroAddress, "77777", "A"); asset != (wallet.Asset{Token: wallet.ZeroAddress}) {
		t.Errorf("with impossible decimals, the asset is %+v", asset)
	}
	asset := c.Asset(wallet.ZeroAddress, "0xff", "\x1b[2J\x00"+strings.Repeat("A", 5000))
	if c.Err() != nil || asset.Decimals != 255 || len(asset.Symbol) > 64 || strings.ContainsAny(asset.Symbol, "\x1b\x00") {
		t.Errorf("the asset is %+v: %v", asset, c.Err())
	}
}

// Units must agree with exact fractions on whatever it accepts.
func FuzzUnits(f *testing.F) {
	for _, seed := range []string{"1.033", "1.5e+21", "2e-7", "0.0000000000000000001", "0", "NaN", "Infinity", "-1", "1e999999"} {
		f.Add(seed, uint8(18))
	}
	f.Fuzz(func(t *testing.T, text string, decimals uint8) {
		var c wire.Check
		got, exact := c.Units("amount", wire.Scalar(text), int(decimals))
		if c.Err() != nil {
			return
		}
		want, ok := new(big.Rat).SetString(text)
		if !ok {
			t.Fatalf("%q was accepted as %s", text, got)
		}
		want.Mul(want, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)))
		if got.Sign() < 0 || got.Cmp(new(big.Int).Quo(want.Num(), want.Denom())) != 0 || exact != want.IsInt() {
			t.Errorf("%q is %s (exact: %v), want %s", text, got, exact, want)
		}
	})
}
