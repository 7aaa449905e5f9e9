package walletsim

import (
	"crypto/sha256"
	"encoding/hex"
	"math/big"
	"slices"
	"strings"
	"sync"
	"time"
)

// Action is one net movement or fee, as an indexer should store it.
type Action struct {
	ID       string
	Chain    string
	Wallet   string
	TxHash   string
	Block    int64
	Time     time.Time
	Token    string // "native" for the coin, wrapped or not
	Kind     string // "move" or "fee"
	Amount   *big.Int
	Decimals int
}

// Blindness is what a source cannot see. Its values can be combined.
type Blindness int

// The kinds of blindness.
const (
	ToInternal Blindness = 1 << iota // coin paid out by a contract, except by the wrapper
	ToCoinOnly                       // transactions in which no token moved
	ToFailed                         // failed transactions
	ToNothing  Blindness = 0
)

// Truth returns a wallet's actions up to the head, in block order.
func (w *World) Truth(address string) []Action { return w.Seen(address, ToNothing) }

// Seen returns a wallet's actions as a partly blind source sees them.
func (w *World) Seen(address string, blind Blindness) []Action {
	o, _, ok := w.owner(address)
	if !ok {
		return nil
	}
	var actions []Action
	for t := range w.txs(o, 0, w.Head()) {
		coinOnly := !slices.ContainsFunc(t.legs, func(l leg) bool { return l.token != native })
		if blind&ToCoinOnly != 0 && coinOnly || blind&ToFailed != 0 && t.failed() {
			continue
		}
		net := t.net(blind&ToInternal != 0 && t.step != unwrap)
		net[native].Add(&net[native], &net[wrapped])
		for token := range net {
			if token != wrapped && token != nft && net[token].Sign() != 0 {
				actions = append(actions, w.action(t, "move", token, &net[token]))
			}
		}
		if t.sent {
			actions = append(actions, w.action(t, "fee", native, new(big.Int).Neg(t.fee())))
		}
	}
	return actions
}

// tokenCount is the length of every world's tokens.
const tokenCount = 9

// net sums the legs by token.
func (t *tx) net(withoutInternal bool) *[tokenCount]big.Int {
	net := new([tokenCount]big.Int)
	t.addLegs(net, withoutInternal)
	return net
}

func (t *tx) addLegs(net *[tokenCount]big.Int, withoutInternal bool) {
	for _, l := range t.legs {
		switch sum := &net[l.token]; {
		case t.failed(), withoutInternal && l.way == internal:
		case l.in:
			sum.Add(sum, l.amount)
		default:
			sum.Sub(sum, l.amount)
		}
	}
}

func (w *World) action(t *tx, kind string, token int, amount *big.Int) Action {
	a := Action{
		Chain: w.cfg.Chain, Wallet: t.owner.address, TxHash: t.hash, Block: t.block, Time: t.time,
		Token: w.tokens[token].address, Kind: kind, Amount: amount, Decimals: w.tokens[token].decimals,
	}
	sum := sha256.Sum256([]byte(strings.Join([]string{"v1", a.Chain, a.TxHash, a.Wallet, a.Token, kind}, "|")))
	a.ID = hex.EncodeToString(sum[:])[:15]
	return a
}

// holdings returns what a wallet has at the head, by token.
func (w *World) holdings(o owner) *[tokenCount]big.Int { return w.holdingsAt(o, w.Head()) }

// moment is a wallet at a block, on the branch that followed some number of reorgs.
type moment struct {
	wallet string
	block  int64
	reorgs int
}

// holdingsAt returns what a wallet has at the end of a block. The caller must not change it.
func (w *World) holdingsAt(o owner, block int64) *[tokenCount]big.Int {
	at := moment{string(o.raw), min(block, w.Head()), len(*w.reorgs.Load())}
	w.mu.Lock()
	if w.sums == nil || len(w.sums) > 1000 {
		w.sums = map[moment]func() *[tokenCount]big.Int{}
	}
	if w.sums[at] == nil {
		w.sums[at] = sync.OnceValue(func() *[tokenCount]big.Int { return w.sumUpTo(o, at.block) })
	}
	sum := w.sums[at]
	w.mu.Unlock()
	return sum()
}

// sumUpTo adds up a wallet's history. A reorg can take away a purchase and
// leave its sale, so a shortfall is shown as nothing.
func (w *World) sumUpTo(o owner, block int64) *[tokenCount]big.Int {
	held := new([tokenCount]big.Int)
	for t := range w.txs(o, 0, block) {
		t.addLegs(held, false)
		if t.sent {
			held[native].Sub(&held[native], t.fee())
		}
	}
	for token := range held {
		if held[token].Sign() < 0 || token == nft {
			held[token].SetInt64(0)
		}
	}
	return held
}
