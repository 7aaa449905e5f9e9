package walletsim

import (
	"encoding/binary"
	"iter"
	"math/big"
	"slices"
	"sort"
	"time"
)

// A history repeats these steps with other tokens and sums.
const (
	fund       = iota // coin arrives
	buy               // coin for token A, with a refund
	deposit           // stablecoin arrives; on Solana only its token account is named
	swapIn            // stablecoin for token B
	sell              // half of A for coin, which a contract pays out
	fail              // only a fee
	give              // two identical transfers of B
	swapOut           // a third of A for stablecoin, in the same block as give
	wrap              // coin into the wrapped coin
	unwrap            // half of it back
	junk              // a spam airdrop, an NFT and a transfer of nothing
	pay               // coin leaves
	cycleSteps        // how many there are
)

// way is how a leg shows on an EVM chain.
type way int

const (
	direct   way = iota // the transaction's own value, or a Transfer event
	internal            // a contract's call
	wrapper             // a Deposit or Withdrawal event
)

// leg is one transfer to or from the wallet.
type leg struct {
	token  int
	in     bool
	amount *big.Int
	way    way
}

// tx is the n-th transaction of a wallet.
type tx struct {
	owner  owner
	n      int
	step   int
	hash   string
	block  int64
	index  int
	time   time.Time
	other  string // the other party of every leg
	sent   bool   // by the wallet, which pays the fee
	legs   []leg
	gas    int64
	gasFee int64 // for one unit
	l1Fee  int64
}

func (t *tx) failed() bool { return t.step == fail }

func (t *tx) fee() *big.Int { return big.NewInt(t.gas*t.gasFee + t.l1Fee) }

func (t *tx) parties(in bool) (from, to string) {
	if in {
		return t.other, t.owner.address
	}
	return t.owner.address, t.other
}

// value returns the coin sent with the transaction itself.
func (t *tx) value() *big.Int {
	for _, l := range t.legs {
		if l.token == native && l.way == direct {
			return l.amount
		}
	}
	return new(big.Int)
}

// blockOf never decreases as n grows.
func (w *World) blockOf(o owner, n int) int64 {
	if n%cycleSteps == swapOut {
		n--
	}
	jitter := int64(mix(o.seed, uint64(n)) % uint64(w.cfg.Span))
	return w.FirstBlock() + (int64(n)*w.cfg.Span+jitter)/int64(w.cfg.TxPerWallet)
}

// firstAt returns the number of the wallet's first transaction in or after a block.
func (w *World) firstAt(o owner, block int64) int {
	bound := int(max(0, min(block, w.Head()+1)-w.FirstBlock())*int64(w.cfg.TxPerWallet)/w.cfg.Span) + 3
	return sort.Search(bound, func(n int) bool { return w.blockOf(o, n) >= min(block, w.Head()+1) })
}

// txs yields the wallet's transactions in a range of blocks, up to the head.
func (w *World) txs(o owner, from, to int64) iter.Seq[*tx] {
	return w.numbered(o, w.firstAt(o, from), w.firstAt(o, min(to, w.Head())+1), 1)
}

// numbered yields the transactions from number first, in steps of 1 or -1, until end.
func (w *World) numbered(o owner, first, end, step int) iter.Seq[*tx] {
	return func(yield func(*tx) bool) {
		for n := first; (end-n)*step > 0; n += step {
			if t := w.tx(o, n); t != nil && !yield(t) {
				return
			}
		}
	}
}

// hashOf hides the wallet and the transaction's number in its hash, for byHash.
func (w *World) hashOf(o owner, n int, fork uint32) string {
	tail := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(make([]byte, 0, 8), uint32(n)), fork)
	size := 32
	if w.solana {
		size = 64
	}
	raw := noise(size, uint64(n), uint64(fork))
	for i, b := range o.raw {
		raw[i] ^= b
	}
	copy(raw[size-len(tail):], tail)
	return w.encode(raw)
}

func (w *World) byHash(hash string) *tx {
	raw, size := w.decode(hash), 20
	if w.solana {
		size = 32
	}
	if len(raw) < size+8 {
		return nil
	}
	n, fork := binary.BigEndian.Uint32(raw[len(raw)-8:]), binary.BigEndian.Uint32(raw[len(raw)-4:])
	address := slices.Clone(raw[:size])
	for i, b := range noise(size, uint64(n), uint64(fork)) {
		address[i] ^= b
	}
	if t := w.tx(w.ownerOf(address), int(n)); t != nil && t.hash == hash && t.block <= w.Head() {
		return t
	}
	return nil
}

// forkOf numbers the branch of a wallet's n-th transaction, and says whether a reorg dropped it.
func (w *World) forkOf(n int, block int64) (fork uint32, dropped bool) {
	fork, replaced := w.fork(block)
	return fork, replaced && (n+int(fork))%2 == 0
}

// isSent reports whether the wallet sends its n-th transaction.
func isSent(n int) bool {
	step := n % cycleSteps
	return step != fund && step != deposit && step != junk
}

// tx returns nil for a transaction that a reorg dropped.
func (w *World) tx(o owner, n int) *tx {
	block := w.blockOf(o, n)
	fork, dropped := w.forkOf(n, block)
	if dropped {
		return nil
	}
	r := mix(o.seed, uint64(n))
	t := &tx{
		owner: o, n: n, step: n % cycleSteps, hash: w.hashOf(o, n, fork), block: block, index: n + int(o.seed%50), time: w.Time(block),
		other: w.strangers[r%uint64(len(w.strangers))], gas: 21_000 + int64(r>>8%180_000), gasFee: 1e9 + int64(r>>32%9e8),
	}
	t.sent = isSent(n)
	switch {
	case w.solana:
		t.gas, t.gasFee = 5000+t.gas%20_000, 1
	case w.rollup():
		t.gasFee, t.l1Fee = t.gasFee/1000, t.gasFee*7919
	}
	if t.step == wrap || t.step == unwrap {
		t.other = w.tokens[wrapped].address
	}
	t.legs = w.legs(t)
	return t
}

// legs never spends more than the earlier steps of the cycle brought in.
func (w *World) legs(t *tx) []leg {
	first := t.n - t.step
	r := mix(t.owner.seed, ^uint64(first))
	traded := len(w.tokens) - firstTraded
	a, b := firstTraded+int(r>>4%uint64(traded)), firstTraded+int(r>>12%uint64(traded))
	usd, now := float64(200+r>>20%4800), t.time.Unix()

	// got is what a share of the cycle's sum bought at one of its steps.
	got := func(token, step int, share float64) *big.Int {
		return w.tokens[token].worth(usd*share, w.Time(w.blockOf(t.owner, first+step)).Unix())
	}
	part := func(amount *big.Int, parts int64) *big.Int { return amount.Quo(amount, big.NewInt(parts)) }
	trade := func(out int, amount *big.Int, in int, by way) []leg {
		return []leg{{out, false, amount, direct}, {in, true, w.tokens[in].worth(0.997*w.tokens[out].value(amount, now), now), by}}
	}
	switch t.step {
	case fund:
		return []leg{{native, true, got(native, fund, 2.5), direct}}
	case buy:
		return []leg{{native, false, got(native, buy, 1.02), direct}, {a, true, got(a, buy, 0.997), direct}, {native, true, got(native, buy, 0.02), internal}}
	case deposit:
		return []leg{{stable, true, got(stable, deposit, 1), direct}}
	case swapIn:
		return []leg{{stable, false, got(stable, swapIn, 0.8), direct}, {b, true, got(b, swapIn, 0.797), direct}}
	case sell:
		return trade(a, part(got(a, buy, 0.997), 2), native, internal)
	case give:
		amount := part(got(b, swapIn, 0.797), 8)
		return []leg{{b, false, amount, direct}, {b, false, amount, direct}}
	case swapOut:
		return trade(a, part(got(a, buy, 0.997), 3), stable, direct)
	case wrap:
		amount := got(native, wrap, 0.2)
		return []leg{{native, false, amount, direct}, {wrapped, true, amount, wrapper}}
	case unwrap:
		amount := part(got(native, wrap, 0.2), 2)
		return []leg{{wrapped, false, amount, wrapper}, {native, true, amount, internal}}
	case junk:
		legs := []leg{{spam, true, big.NewInt(int64(1 + r>>8)), direct}, {stable, false, new(big.Int), direct}}
		if !w.solana {
			legs = append(legs, leg{nft, true, big.NewInt(int64(1 + t.n)), direct})
		}
		return legs
	}
	// A failed transaction shows the value that it tried to send.
	return []leg{{native, false, got(native, t.step, 0.3), direct}}
}
