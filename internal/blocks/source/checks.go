package source

import (
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

const maxTxs = 1 << 20 // in one block

// Part is one of the things that a Reader gives a block.
type Part int

// The parts, in the order in which a block comes to need them.
const (
	HeaderPart  Part = iota // through SetHeader
	ResultsPart             // through SetResults
	HashesPart              // through SetHeader, with the header's Txs
)

// filled is what a block of the batch has been given.
type filled struct {
	header, results, hashes bool
	// mayHaveTxs is false only if the count and the header's hash both say that the block is empty.
	// They differ on a hollow reply, but also on Celestia, so the results decide.
	mayHaveTxs  bool
	size        int // of the block, in bytes
	resultsHash cosmos.Hash
	abridged    bool // see cosmos.Results
}

// Needs reports whether the block at a height of the batch still lacks a part that the filter
// calls for. That depends on the parts before it.
func (b *Batch) Needs(part Part, height int64) bool {
	has := b.filled[height-b.Heights.From]
	switch part {
	case HeaderPart:
		return !has.header
	case ResultsPart:
		return !has.results && b.wantsResults(has)
	default:
		block := b.Block(height)
		inTx := func(e cosmos.Event) bool { return e.Tx != cosmos.NoTx }
		wantsTxs := b.Filter.TxHashes || b.Filter.TxDetails
		return !has.hashes && (b.Filter.Consensus || len(block.Txs) > 0 && (wantsTxs || slices.ContainsFunc(block.Events, inTx)))
	}
}

func (b *Batch) wantsResults(has filled) bool {
	return b.Filter.AllResults || b.Filter.WantsResults() && (has.mayHaveTxs || b.Filter.BlockEvents)
}

// Needing returns the heights that need a part, ascending.
func (b *Batch) Needing(part Part) (heights []int64) {
	for height := b.Heights.From; height <= b.Heights.To; height++ {
		if b.Needs(part, height) {
			heights = append(heights, height)
		}
	}
	return heights
}

// firstIncomplete returns the lowest height that needs anything, or the one after the batch's last.
func (b *Batch) firstIncomplete() int64 {
	height := b.Heights.From
	for height <= b.Heights.To && !b.Needs(HeaderPart, height) && !b.Needs(ResultsPart, height) && !b.Needs(HashesPart, height) {
		height++
	}
	return height
}

// SetHeader checks a header, against the chain and against what is known of its height, and stores it.
func (b *Batch) SetHeader(h cosmos.Header) error {
	block := b.Block(h.Height)
	switch {
	case h.ChainID == "" || h.Time.IsZero() || h.TxCount < 0 || h.TxCount > maxTxs:
		return BadReplyf("a block lacks its chain id, its time or its transactions")
	case b.ChainID != "" && h.ChainID != b.ChainID:
		return wrongChain(h.ChainID, b.ChainID)
	case block == nil:
		return BadReplyf("asked for %v and got height %d", b.Heights, h.Height)
	}
	has := &b.filled[h.Height-b.Heights.From]
	if !has.header {
		*block = cosmos.Block{Height: h.Height, Time: h.Time, Links: h.Links, Txs: make([]cosmos.Tx, h.TxCount)}
		has.header = true
		has.size = h.Size
		has.mayHaveTxs = h.TxCount > 0 || h.DataHash.Known() && h.DataHash != cosmos.EmptyHash
		b.memory.kept += h.TxCount * TxBytes
		if b.Filter.TxDetails {
			block.Details = make([]cosmos.TxDetail, h.TxCount)
			b.memory.kept += h.TxCount * DetailBytes
		}
	}
	if h.TxCount != len(block.Txs) || !h.Time.Equal(block.Time) || h.Hash.Differs(block.Hash) {
		return BadReplyf("the node gave two different blocks for height %d", h.Height)
	}
	for i, tx := range h.Txs {
		block.Txs[i].Hash = tx.Hash
		has.hashes = true
	}
	for i, raw := range h.RawTxs {
		block.Details[i].Raw = raw
	}
	if h.Consensus != nil {
		block.Consensus = h.Consensus
		has.hashes = true
	}
	return nil
}

// WantsNext reports whether the header after the batch's last is worth a reader's asking for in
// passing. It vouches for the last block's results, and otherwise costs a request of its own.
func (b *Batch) WantsNext() bool {
	return b.Filter.WantsResults() && b.node.checks.results.isOn() && b.Heights.To < b.node.lastStatus().Latest
}

// SetNext stores the header after the batch's last.
func (b *Batch) SetNext(h cosmos.Header) { b.next = h.Links }

// SetResults checks a block's results against its header, which it must have, and stores them.
func (b *Batch) SetResults(results *cosmos.Results) error {
	block := b.Block(results.Height)
	if len(results.Codes) == 0 && len(block.Txs) > 0 && results.HasUnknown {
		return UnknownShape("the list of a block's results")
	}
	if len(results.Codes) != len(block.Txs) {
		return WrongCount(block, len(results.Codes))
	}
	for i, code := range results.Codes {
		block.Txs[i].Code = code
	}
	for i, detail := range results.Details {
		detail.Raw = block.Details[i].Raw
		block.Details[i] = detail
	}
	block.Events = results.Events()
	has := &b.filled[results.Height-b.Heights.From]
	has.results = true
	has.resultsHash = results.Hash()
	block.ResultsHash = has.resultsHash
	has.abridged = results.Abridged
	return nil
}

// WrongCount returns the fault of a block that has not as many results as transactions.
func WrongCount(block *cosmos.Block, results int) error {
	fault := BadReplyf("height %d has %d transactions but %d results", block.Height, len(block.Txs), results)
	fault.Cause = hint{missingResults, block.Height}
	return fault
}

// UnknownShape returns the fault of a reply that keeps something where Basalt does not look for it.
func UnknownShape(what string) error {
	fault := BadReplyf("%s is in a shape that Basalt does not know; it reads Tendermint 0.33 and later, and CometBFT", what)
	fault.Cause = hint{kind: unknownShape}
	return fault
}

// BadReplyf returns the fault of a reply that is malformed, hollow, or not what was asked for.
func BadReplyf(format string, args ...any) *fleet.Fault {
	return fleet.Faultf(fleet.BadReply, format, args...)
}

func wrongChain(got, want string) *fleet.Fault {
	return fleet.Faultf(fleet.WrongChain, "serves chain %.60q, not %q", got, want)
}
