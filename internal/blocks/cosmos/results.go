package cosmos

import (
	"crypto/sha256"
	"math/bits"

	"google.golang.org/protobuf/encoding/protowire"
)

// Results is what came of executing one block, as a decoder gathers it.
type Results struct {
	Height  int64
	Codes   []uint32   // one for each transaction
	Details []TxDetail // likewise, and without Raw, if the Filter asks for them

	// Until CometBFT 0.37 a block's own events are in Before and After. Since then they are
	// in Finalize.
	Before, InTxs, After, Finalize EventList

	// Abridged says that the reply left out a field that Hash covers.
	Abridged bool
	// HasUnknown says that the reply had a list or an object under a name that is not known.
	HasUnknown bool
	leaves     []Hash // of the transactions' results, in a Merkle tree
}

// TxResult is the part of a transaction's result that all nodes of a chain agree on.
type TxResult struct {
	Code               uint32
	Data               []byte
	GasWanted, GasUsed int64
	Abridged           bool      // the reply left out one of these, which may only mean that it is zero
	Detail             *TxDetail // what else the node says, if the Filter asks for it
}

// AddTx adds the result of the block's next transaction. It keeps nothing of tx.Data.
func (r *Results) AddTx(tx TxResult) {
	const leafPrefix, code, data, gasWanted, gasUsed = 0, 1, 2, 5, 6
	leaf := append(make([]byte, 0, 256), leafPrefix)
	leaf = appendUnlessZero(leaf, code, int64(tx.Code))
	if len(tx.Data) > 0 {
		leaf = protowire.AppendBytes(protowire.AppendTag(leaf, data, protowire.BytesType), tx.Data)
	}
	leaf = appendUnlessZero(leaf, gasWanted, tx.GasWanted)
	leaf = appendUnlessZero(leaf, gasUsed, tx.GasUsed)
	r.leaves = append(r.leaves, sha256.Sum256(leaf))
	r.Codes = append(r.Codes, tx.Code)
	r.Abridged = r.Abridged || tx.Abridged
	if tx.Detail != nil {
		detail := *tx.Detail
		detail.GasWanted, detail.GasUsed = tx.GasWanted, tx.GasUsed
		if tx.Code == 0 {
			detail.Codespace, detail.Log = "", ""
		}
		r.Details = append(r.Details, detail)
	}
}

func appendUnlessZero(message []byte, field protowire.Number, number int64) []byte {
	if number == 0 {
		return message
	}
	return protowire.AppendVarint(protowire.AppendTag(message, field, protowire.VarintType), uint64(number))
}

// Hash returns what the next block's header holds as last_results_hash, by the rule of
// Tendermint 0.34 and all later versions. It covers each TxResult, and no event.
func (r *Results) Hash() Hash { return merkleRoot(r.leaves) }

// merkleRoot follows RFC 6962.
func merkleRoot(leaves []Hash) Hash {
	const innerPrefix = 1
	switch len(leaves) {
	case 0:
		return EmptyHash
	case 1:
		return leaves[0]
	}
	split := 1 << (bits.Len(uint(len(leaves)-1)) - 1) // the largest power of two below the length
	left, right := merkleRoot(leaves[:split]), merkleRoot(leaves[split:])
	inner := append(make([]byte, 0, 1+2*len(left)), innerPrefix)
	return sha256.Sum256(append(append(inner, left[:]...), right[:]...))
}

// EventList gathers the wanted events of one part of a block.
type EventList struct {
	Kept  []Event // with an Index that counts from the start of the list
	Count int32   // of all its events, wanted or not
	// Early is how many of the Finalize list came before the transactions: all up to the last
	// whose last "mode" attribute is "BeginBlock".
	Early int32
}

// Events joins the lists and numbers their events through the block. Putting the early Finalize
// events before the transactions gives a height the same numbers from every version of a node.
// It may be called once.
func (r *Results) Events() []Event {
	beforeTxs := r.Before.Count + r.Finalize.Early
	if len(r.Before.Kept)+len(r.After.Kept)+len(r.Finalize.Kept) == 0 {
		return Renumber(r.InTxs.Kept, beforeTxs)
	}
	early := 0
	for early < len(r.Finalize.Kept) && r.Finalize.Kept[early].Index < r.Finalize.Early {
		early++
	}
	events := r.Before.Kept
	events = append(events, Renumber(r.Finalize.Kept[:early], r.Before.Count)...)
	events = append(events, Renumber(r.InTxs.Kept, beforeTxs)...)
	events = append(events, Renumber(r.After.Kept, beforeTxs+r.InTxs.Count)...)
	return append(events, Renumber(r.Finalize.Kept[early:], r.Before.Count+r.InTxs.Count+r.After.Count)...)
}

// Renumber adds a number to the Index of each event, in place.
func Renumber(events []Event, by int32) []Event {
	for i := range events {
		events[i].Index += by
	}
	return events
}
