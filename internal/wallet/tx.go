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

	changes        []Balance
	received, sent flow
	wrap, unwrap   wrapping
}

// flow is what moved in one direction, as unsigned sums by asset.
type flow struct {
	direct []Balance
	// aliased is what the assets' aliases show. Sources list a movement under the
	// asset, its alias or both, so the greater of the two sums is what moved.
	aliased []Balance
	// parties are those at the other end, each with the token as it is booked.
	parties []party
}

type party struct{ token, address string }

// soleParty returns the one address at the other end of a token's transfers, or "".
func (f *flow) soleParty(token string) (address string) {
	for _, p := range f.parties {
		if p.token != token {
			continue
		}
		if address != "" && p.address != address {
			return ""
		}
		address = p.address
	}
	return address
}

// total returns what moved, given the coin and the wrapped coin that wrapping implies.
func (f *flow) total(n *Network, coin, wrapped *big.Int) []Balance {
	sums := add(slices.Clone(f.direct), n.Coin(), coin)
	sums = add(sums, Asset{Token: n.Wrapped, Decimals: n.Decimals}, wrapped)
	for _, alias := range f.aliased {
		i := indexOf(sums, alias.Token)
		switch {
		case i < 0:
			sums = append(sums, alias)
		case alias.Amount.Cmp(sums[i].Amount) > 0:
			sums[i].Amount = alias.Amount
		}
	}
	return sums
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
	if (from == t.Wallet) == (to == t.Wallet) || slices.Contains(t.Network.restatements, t.Hash) {
		return
	}
	moved, side, other := &t.received, &t.wrap, from
	if from == t.Wallet {
		moved, side, other = &t.sent, &t.unwrap, to
	}
	if t.Network.AliasOf(asset.Token) != "" {
		if collector := t.Network.FeeCollector; collector == "" || other != collector {
			moved.aliased = add(moved.aliased, t.Network.resolve(asset), amount)
			t.meet(moved, asset, other, amount)
		}
		return
	}
	moved.direct = add(moved.direct, asset, amount)
	t.meet(moved, asset, other, amount)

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

// meet notes the other end of a transfer. Wrapping has none, and an empty transfer is a forger's.
func (t *Tx) meet(moved *flow, asset Asset, other string, amount *big.Int) {
	token := t.Network.resolve(asset).Token
	wraps := token == Native && other == t.Network.Wrapped || asset.Token == t.Network.Wrapped && other == ZeroAddress
	if wraps || amount.Sign() == 0 {
		return
	}
	if address, err := t.Network.Chain.Address(other); err == nil {
		moved.parties = append(moved.parties, party{token, address})
	}
}

// Announce records a transfer of the coin that a source lists apart, and may list among the others too.
func (t *Tx) Announce(from, to string, amount *big.Int) {
	t.Transfer(Asset{Token: SystemAddress}, from, to, amount)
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
	paid, minted := t.wrap.missing(n.WrapEmitsTransfer)
	repaid, burnt := t.unwrap.missing(n.WrapEmitsTransfer)
	net := t.received.total(n, repaid, minted)
	for _, sent := range t.sent.total(n, paid, burnt) {
		net = add(net, sent.Asset, NewAmount().Neg(sent.Amount))
	}
	for _, change := range t.changes {
		net = add(net, change.Asset, change.Amount)
	}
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
		move := t.action(Move, change)
		move.Counterparty = t.received.soleParty(change.Token)
		if change.Amount.Sign() < 0 {
			move.Counterparty = t.sent.soleParty(change.Token)
		}
		actions = append(actions, move)
	}
	if t.Fee != nil && t.Fee.Sign() != 0 {
		actions = append(actions, t.action(Fee, Balance{t.Network.Coin(), NewAmount().Neg(t.Fee)}))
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
