package anvil_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

// book follows a wallet by the node's balances alone: it reads no log and no trace.
// It keeps no lots either. Once an asset is all sold, its gain is what it fetched less what it cost.
type book struct {
	*market
	address common.Address
	held    map[*asset]*big.Int
	gains   map[*asset]*big.Rat

	balances []string // a line for each block in which one changed
	swaps    []int64  // blocks
}

func (m *market) follow(address common.Address) *book {
	b := &book{market: m, address: address, held: map[*asset]*big.Int{}, gains: map[*asset]*big.Rat{}}
	for _, a := range m.assets() {
		b.held[a] = new(big.Int)
		b.gains[a] = new(big.Rat)
	}
	return b
}

// do has the wallet send a transaction, and notes it.
func (b *book) do(m message, valuedBy ...*asset) {
	b.t.Helper()
	b.note(b.send(b.address, m), b.address, valuedBy...)
}

// note books the newest transaction. In a trade, the assets that it is valued by
// count at their market price, and the one other asset takes what they come to.
func (b *book) note(receipt *types.Receipt, sender common.Address, valuedBy ...*asset) {
	b.t.Helper()
	at := b.head().Time
	dollars := func(a *asset, amount *big.Int) *big.Rat {
		whole := new(big.Rat).SetFrac(amount, a.units(1))
		return whole.Mul(whole, big.NewRat(b.price(a, at), 1))
	}
	fee := new(big.Int)
	if sender == b.address {
		fee.Mul(receipt.EffectiveGasPrice, new(big.Int).SetUint64(receipt.GasUsed))
	}
	b.gains[b.eth].Add(b.gains[b.eth], dollars(b.eth, fee))

	tradeValue := new(big.Rat)
	var others []*asset
	for _, a := range b.assets() {
		now := a.balanceOf(b.address)
		change := new(big.Int).Sub(now, b.held[a])
		if change.Sign() != 0 {
			b.balances = append(b.balances, fmt.Sprint(receipt.BlockNumber, " ", a.token(), " ", now))
		}
		b.held[a] = now
		if a.isCoin() {
			change.Add(change, fee)
		}
		switch {
		case change.Sign() == 0:
		case len(valuedBy) == 0 || slices.Contains(valuedBy, a):
			b.gains[a].Sub(b.gains[a], dollars(a, change))
			tradeValue.Add(tradeValue, dollars(a, change))
		default:
			others = append(others, a)
		}
	}
	if len(valuedBy) == 0 {
		return
	}
	if len(others) != 1 {
		b.t.Fatalf("the trade of block %d has %d other assets", receipt.BlockNumber, len(others))
	}
	b.gains[others[0]].Add(b.gains[others[0]], tradeValue)
	b.swaps = append(b.swaps, receipt.BlockNumber.Int64())
}

// gain returns what an asset has brought. Only dollars may still be held, which are worth what they cost.
func (b *book) gain(a *asset) *big.Rat {
	if a == b.usd {
		return new(big.Rat).Add(b.gains[a], new(big.Rat).SetFrac(b.held[a], a.units(1)))
	}
	return b.gains[a]
}

// check holds Basalt's tables against the book.
func (b *book) check(t *testing.T, db *harness.DB) {
	t.Helper()
	wallet := lower(b.address)
	balances := harness.Column[string](db, `
		SELECT concat_ws(' ', block, token, sum(sum(amount)) OVER (PARTITION BY token ORDER BY block))
		FROM signals.actions WHERE wallet = $1 GROUP BY block, token`, wallet)
	same(t, "balances", balances, b.balances)

	var positions []string
	for a, amount := range b.held {
		if amount.Sign() != 0 {
			positions = append(positions, fmt.Sprint(a.token(), " ", amount))
		}
	}
	same(t, "positions", harness.Column[string](db, `SELECT token || ' ' || amount FROM signals.positions WHERE wallet = $1 AND amount <> 0`, wallet), positions)

	if swaps := harness.Column[int64](db, `SELECT block FROM signals.signals WHERE wallet = $1 AND type = 'SWAP' ORDER BY block`, wallet); !slices.Equal(swaps, b.swaps) {
		t.Errorf("the swaps of %s are in blocks %v, want %v", wallet, swaps, b.swaps)
	}

	for _, a := range b.assets() {
		for method, query := range map[string]string{
			"average cost": `SELECT round(coalesce(sum(realized_usd), 0), 6)::text FROM signals.performance WHERE wallet = $1 AND token = $2`,
			"FIFO": `SELECT round(coalesce(sum(l.realized_usd), 0), 6)::text
				FROM signals.token_lots l JOIN signals.actions a ON a.id = l.action_id WHERE a.wallet = $1 AND a.token = $2`,
		} {
			if got, want := harness.Value[string](db, query, wallet, a.token()), b.gain(a).FloatString(6); got != want {
				t.Errorf("%s gained $%s on %s by %s, want $%s", wallet, got, a.symbol, method, want)
			}
		}
	}
}

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	got = slices.Sorted(slices.Values(got))
	want = slices.Sorted(slices.Values(want))
	if !slices.Equal(got, want) {
		t.Errorf("the %s are\n%s\nand should be\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
