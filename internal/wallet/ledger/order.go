package ledger

import (
	"cmp"
	"iter"
	"math"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// transaction is one wallet's entries in one transaction: what came in, what went out, then the fee.
type transaction []*Entry

// step is what is booked at once: a transaction, or those of all the wallets between which it moved something
// or that made a trade together.
type step []transaction

// The places of transactions whose source gives no position in the block.
const (
	placeFirst = wallet.NoIndex // it only acquires
	placeTrade = math.MaxInt - 1
	placeLast  = math.MaxInt // it only disposes
)

// compare brings the entries of each block, and of each transaction, together.
func compare(a, b Entry) int {
	if a.Block != b.Block {
		return cmp.Compare(a.Block, b.Block)
	}
	return cmp.Or(cmp.Compare(a.TxHash, b.TxHash), cmp.Compare(a.Wallet, b.Wallet), cmp.Compare(a.turn(), b.turn()),
		cmp.Compare(a.Token, b.Token), cmp.Compare(a.ID, b.ID))
}

// turn is the order within a transaction.
func (e *Entry) turn() int {
	switch {
	case e.Inflow():
		return 0
	case e.Kind == wallet.Move:
		return 1
	}
	return 2
}

// runs splits entries wherever a key changes.
func runs(entries []*Entry, key func(*Entry) string) iter.Seq[[]*Entry] {
	return func(yield func([]*Entry) bool) {
		start := 0
		for i := range entries {
			if i+1 < len(entries) && key(entries[i+1]) == key(entries[i]) {
				continue
			}
			if !yield(entries[start : i+1]) {
				return
			}
			start = i + 1
		}
	}
}

// steps splits a block whose entries are sorted, and orders the parts by place and hash.
func steps(block []*Entry) (all []step) {
	for sameHash := range runs(block, func(e *Entry) string { return e.TxHash }) {
		findOwn(sameHash)
		findShared(sameHash)
		var joint step
		for tx := range runs(sameHash, func(e *Entry) string { return e.Wallet }) {
			if slices.ContainsFunc(tx, func(e *Entry) bool { return e.paired != nil || e.Shared }) {
				joint = append(joint, tx)
			} else {
				all = append(all, step{tx})
			}
		}
		if joint != nil {
			all = append(all, joint)
		}
	}
	slices.SortStableFunc(all, func(a, b step) int { return cmp.Compare(a.place(), b.place()) })
	return all
}

// place is the position in the block. Where it is unknown, acquisitions go first and disposals
// last, so that a guess never invents an oversell.
func (s step) place() int {
	index := wallet.NoIndex
	var acquires, disposes bool
	for _, tx := range s {
		for _, e := range tx {
			index = max(index, e.TxIndex)
			acquires = acquires || e.Inflow()
			disposes = disposes || !e.Inflow()
		}
	}
	switch {
	case index != wallet.NoIndex:
		return index
	case !disposes:
		return placeFirst
	case acquires:
		return placeTrade
	}
	return placeLast
}

// next picks the step to book from those left in a block. Of those without a position, one
// that spends only what is held goes first, since another may spend what it brings.
func (b Books) next(left []step) int {
	if left[0].place() < placeTrade {
		return 0
	}
	return max(slices.IndexFunc(left, b.afford), 0)
}

func (b Books) afford(s step) bool {
	return !slices.ContainsFunc(slices.Concat(s...), func(e *Entry) bool {
		return e.Kind == wallet.Move && !e.Inflow() && e.Amount.CmpAbs(b.of(e.Wallet).position(e.Token).Held) > 0
	})
}

// trades reports whether an entry is bought or sold, as opposed to an opening lot, a fee or a tip.
func (tx transaction) trades(e *Entry) bool { return e.Kind == wallet.Move && !tx.isTip(e) }

// isTip reports whether e is at most a hundredth of the native coin, leaving in a transaction that
// swaps one token for another. It looks at no price, so a late price cannot change a signal's legs.
func (tx transaction) isTip(e *Entry) bool {
	if e.Token != wallet.Native || e.Inflow() || new(big.Int).Abs(e.Amount).Cmp(pow10(max(e.Decimals-2, 0))) > 0 {
		return false
	}
	bought := slices.ContainsFunc(tx, func(other *Entry) bool { return other.Token != wallet.Native && other.Inflow() })
	sold := slices.ContainsFunc(tx, func(other *Entry) bool { return other.Token != wallet.Native && !other.Inflow() })
	return bought && sold
}
