package wallet

import (
	"math/big"
	"slices"
	"time"
)

// maxAmount is the largest amount that a token can hold.
var maxAmount = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 256), big.NewInt(1))

// Tx gathers what one transaction did to one wallet and nets it into actions.
// It must be given the whole transaction: half of one yields the right ids with
// the wrong amounts. Addresses and the hash must be in canonical form.
type Tx struct {
	Network *Network
	Wallet  string
	Hash    string
	Block   int64
	Index   int // or NoIndex
	Time    time.Time
	// Fee is what the wallet paid for the transaction; nil if another did.
	Fee *big.Int

	changes      []Balance
	wrap, unwrap wrapping
}

// wrapping is the evidence of wrapping in one direction. Sources show different
// parts of it, and [wrapping.missing] supplies the rest.
type wrapping struct {
	coin     big.Int // native coin between the wallet and the wrapper
	transfer big.Int // the wrapped token, from or to the zero address or the wrapper
	event    big.Int // Deposit or Withdrawal events
}

// Change adds a signed amount to the wallet's holding of an asset.
func (t *Tx) Change(asset Asset, amount *big.Int) { t.changes = add(t.changes, asset, amount) }

// Transfer records a transfer. One that does not touch the wallet is ignored.
func (t *Tx) Transfer(asset Asset, from, to string, amount *big.Int) {
	side, other, signed := &t.wrap, from, amount
	switch {
	case from == to, t.Network.Echoes(asset.Token):
		return
	case from == t.Wallet:
		side, other, signed = &t.unwrap, to, new(big.Int).Neg(amount)
	case to != t.Wallet:
		return
	}
	t.Change(asset, signed)

	switch wrapper := t.Network.Wrapped; {
	case wrapper == "":
	case asset.Token == wrapper && (other == ZeroAddress || other == wrapper):
		side.transfer.Add(&side.transfer, amount)
	case asset.Token == Native && to == wrapper:
		t.wrap.coin.Add(&t.wrap.coin, amount)
	case asset.Token == Native && from == wrapper:
		t.unwrap.coin.Add(&t.unwrap.coin, amount)
	}
}

// Deposit records the wrapper's event for the wallet wrapping its coin.
func (t *Tx) Deposit(amount *big.Int) { t.wrap.event.Add(&t.wrap.event, amount) }

// Withdrawal records the wrapper's event for the wallet unwrapping its coin.
func (t *Tx) Withdrawal(amount *big.Int) { t.unwrap.event.Add(&t.unwrap.event, amount) }

// missing returns the coin and the wrapped token that must have moved although
// the source showed no transfer of them.
func (w *wrapping) missing(wrapEmitsTransfer bool) (coin, token *big.Int) {
	coin, token = new(big.Int), new(big.Int)
	if w.coin.Sign() == 0 {
		coin.Set(&w.event)
	}
	switch {
	case w.transfer.Sign() != 0:
	case w.event.Sign() != 0:
		token.Set(&w.event)
	case !wrapEmitsTransfer:
		token.Set(&w.coin)
	}
	return coin, token
}

// Net returns the wallet's net change in each asset, without the fee and
// before the wrapped coin is folded. Zero changes are left out.
func (t *Tx) Net() []Balance {
	n := t.Network
	net := slices.Clone(t.changes)
	paid, minted := t.wrap.missing(n.WrapEmitsTransfer)
	repaid, burnt := t.unwrap.missing(n.WrapEmitsTransfer)
	net = add(net, n.Coin(), repaid.Sub(repaid, paid))
	net = add(net, Asset{Token: n.Wrapped, Decimals: n.Decimals}, minted.Sub(minted, burnt))
	return slices.DeleteFunc(net, isZero)
}

// AppendActions appends the transaction in normal form: one move for each asset
// whose holding changed, with the wrapped coin folded into the native one, and
// the fee.
func (t *Tx) AppendActions(actions []Action) []Action {
	for _, change := range t.Network.Fold(t.Net()) {
		// Only a token that lies in its events can exceed its own number range.
		if change.Amount.CmpAbs(maxAmount) > 0 {
			change.Amount = new(big.Int).Mul(maxAmount, big.NewInt(int64(change.Amount.Sign())))
			change.Spam = true
		}
		actions = append(actions, t.action(Move, change))
	}
	if t.Fee != nil && t.Fee.Sign() != 0 {
		actions = append(actions, t.action(Fee, Balance{t.Network.Coin(), new(big.Int).Neg(t.Fee)}))
	}
	return actions
}

func (t *Tx) action(kind Kind, b Balance) Action {
	chain := t.Network.Chain
	return Action{
		ID:    ActionID(chain, t.Hash, t.Wallet, b.Token, kind),
		Chain: chain, Wallet: t.Wallet, TxHash: t.Hash, Block: t.Block, TxIndex: t.Index, Time: t.Time.UTC(),
		Token: b.Token, Kind: kind, Amount: b.Amount, Decimals: b.Decimals, Symbol: b.Symbol, Spam: b.Spam,
	}
}

// Fold sums balances by asset, counting the wrapped coin as the native one, and
// leaves out those that come to zero.
func (n Network) Fold(balances []Balance) []Balance {
	folded := make([]Balance, 0, len(balances))
	for _, b := range balances {
		if b.Token == Native || b.Token == n.Wrapped {
			b.Asset = n.Coin()
		}
		folded = add(folded, b.Asset, b.Amount)
	}
	return slices.DeleteFunc(folded, isZero)
}

// add never changes an amount in place, so amounts may be shared.
func add(sums []Balance, asset Asset, amount *big.Int) []Balance {
	if amount.Sign() == 0 {
		return sums
	}
	for i := range sums {
		if sums[i].Token == asset.Token {
			sums[i].Amount = new(big.Int).Add(sums[i].Amount, amount)
			sums[i].Spam = sums[i].Spam || asset.Spam
			return sums
		}
	}
	return append(sums, Balance{asset, amount})
}

func isZero(b Balance) bool { return b.Amount.Sign() == 0 }
