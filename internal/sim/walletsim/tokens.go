package walletsim

import (
	"math"
	"math/big"
	"strconv"
	"time"
)

// The positions in a world's tokens. Those from firstTraded on are bought and sold.
const (
	native = iota
	wrapped
	stable
	spam
	nft
	firstTraded
)

// token is the same in every world of its kind of chain, so that one price
// service can stand for several worlds.
type token struct {
	address  string // "native" for the coin
	symbol   string
	decimals int
	usd      float64 // the middle of its price; 0 for none
	swing    float64 // how far the price moves, as a share of that
}

func tokensOf(solana, rollup bool) []token {
	tokens := []token{
		{"native", "ETH", 18, 3000, 0.12},
		{"0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2", "WETH", 18, 3000, 0.12},
		{"", "SIMUSD", 6, 1, 0},
		{"", "CLAIM-PRIZE", 18, 0, 0},
		{"", "PICTURE", 0, 0, 0},
		{"", "GALE", 18, 2.4, 0.45},
		{"", "ONYX", 8, 61000, 0.2},
		{"", "FERN", 18, 0.0031, 0.6},
		{"", "TIDE", 9, 17, 0.35},
	}
	size := 20
	switch {
	case solana:
		size = 32
		tokens[native], tokens[wrapped] = token{"native", "SOL", 9, 150, 0.2}, token{"So11111111111111111111111111111111111111112", "SOL", 9, 150, 0.2}
	case rollup:
		tokens[wrapped].address = "0x4200000000000000000000000000000000000006"
	}
	for i := stable; i < len(tokens); i++ {
		tokens[i].address = encode(solana, noise(size, 0x70ce4, uint64(i)))
		if solana {
			tokens[i].decimals = min(tokens[i].decimals, 9)
		}
	}
	return tokens
}

// priceStep is the time between the samples of a price.
const priceStep = 3600

// price returns the price in the hour nearest to a Unix time.
func (t *token) price(at int64) float64 {
	hour := float64((at+priceStep/2)/priceStep) + t.usd
	return t.usd * (1 + t.swing*(0.7*math.Sin(hour/97)+0.3*math.Sin(hour/13)))
}

func (t *token) priceText(at int64) string { return strconv.FormatFloat(t.price(at), 'f', 8, 64) }

// worth returns the base units that a sum of dollars buys, with every digit in use.
func (t *token) worth(usd float64, at int64) *big.Int {
	exact := usd / t.price(at) * math.Pow10(t.decimals)
	if exact < 1<<63 {
		return big.NewInt(int64(exact) | 0x155)
	}
	units, _ := big.NewFloat(exact).Int(nil)
	return units.Or(units, big.NewInt(0x155))
}

func (t *token) value(units *big.Int, at int64) float64 { return t.float(units) * t.price(at) }

// float returns base units in whole tokens, as a provider of floats has them.
func (t *token) float(units *big.Int) float64 {
	f, _ := units.Float64()
	return f / math.Pow10(t.decimals)
}

// whole returns base units in whole tokens, exactly.
func (t *token) whole(units *big.Int) string {
	return new(big.Rat).SetFrac(units, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.decimals)), nil)).FloatString(t.decimals)
}

// Price returns what the price services say that a token ("native" for the
// coin) was worth at a time, in decimal. It is empty if they do not know.
func (w *World) Price(address string, at time.Time) string {
	for _, t := range w.tokens {
		if t.address == address && t.usd > 0 {
			return t.priceText(at.Unix())
		}
	}
	return ""
}

// SpamToken returns the token that is airdropped to every wallet. It has no
// price, and providers with a spam flag set it.
func (w *World) SpamToken() string { return w.tokens[spam].address }
