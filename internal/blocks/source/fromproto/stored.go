package fromproto

import (
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Meta is a block store's note about one block.
type Meta struct {
	cosmos.Header
	Parts int64 // how many the block is stored in
}

// Meta reads a BlockMeta.
func (d *Decoder) Meta() (meta Meta) {
	const blockID, blockSize, header, txCount = 1, 2, 3, 4
	const idHash, idParts, partsTotal = 1, 2, 1
	for field := range d.Fields() {
		switch field {
		case blockID:
			for field := range d.Fields() {
				switch field {
				case idHash:
					meta.Hash = cosmos.HashFrom(d.Bytes())
				case idParts:
					d.Within(partsTotal, func() { meta.Parts = d.Int() })
				}
			}
		case blockSize:
			meta.Size = int(d.Int())
		case header:
			d.Header(&meta.Header)
		case txCount:
			meta.TxCount = int(d.Int())
		}
	}
	if meta.Size <= 0 || meta.Parts <= 0 || !meta.Hash.Known() {
		d.Fail(source.BadReplyf("it lacks the block's hash, size or number of parts"))
	}
	return meta
}

// Part reads a Part of a block, and appends its bytes to a buffer.
func (d *Decoder) Part(buffer []byte) (index int64, bytes []byte) {
	const indexField, bytesField = 1, 2
	for field := range d.Fields() {
		switch field {
		case indexField:
			index = d.Int()
		case bytesField:
			buffer = append(buffer, d.Bytes()...)
		}
	}
	return index, buffer
}

// BlockRange reads a BlockStoreState: the heights whose blocks a store has.
func (d *Decoder) BlockRange() (saved span.Range) {
	const base, height = 1, 2
	for field := range d.Fields() {
		switch field {
		case base:
			saved.From = d.height()
		case height:
			saved.To = d.height()
		}
	}
	saved.From = max(saved.From, 1) // a store from before pruning names no base
	return saved
}

func (d *Decoder) height() int64 {
	height := d.Int()
	if height < 0 || height > span.MaxHeight {
		d.Fail(source.BadReplyf("it names the height %d", height))
	}
	return height
}

// Release is a line of CometBFT's versions. They are in order.
type Release int

// The releases whose stores or replies differ.
const (
	V034 Release = iota
	V037
	V038
	V1
)

func (r Release) String() string { return [...]string{"0.34", "0.37", "0.38", "1.x"}[r] }

// State is where a node's execution stands.
type State struct {
	ChainID       string
	InitialHeight int64
	Height        int64       // of the last block executed, or 0
	BlockID       cosmos.Hash // of that block
	Writer        Release     // that executed it
}

// NextHeight returns the height of the block to execute next.
func (s State) NextHeight() int64 { return max(s.Height+1, s.InitialHeight) }

// State reads a State.
func (d *Decoder) State() (state State) {
	const chainID, lastHeight, lastBlockID, consensusParams, initialHeight = 2, 3, 4, 10, 14
	for field := range d.Fields() {
		switch field {
		case chainID:
			state.ChainID = string(d.Bytes())
		case lastHeight:
			state.Height = d.height()
		case lastBlockID:
			state.BlockID = d.BlockID()
		case consensusParams:
			state.Writer = d.writerOfParams()
		case initialHeight:
			state.InitialHeight = d.height()
		}
	}
	if state.ChainID == "" {
		d.Fail(source.BadReplyf("it names no chain"))
	}
	return state
}

// writerOfParams tells a release by the fields of its ConsensusParams, which are written anew with
// every block. The version that a State names is no use: it is the one that the node began with.
func (d *Decoder) writerOfParams() Release {
	const block, blockTimeIota, abci, synchrony, feature = 1, 3, 5, 6, 7
	writer := V037
	for field := range d.Fields() {
		switch field {
		case block:
			d.Within(blockTimeIota, func() { writer = V034 })
		case abci:
			writer = max(writer, V038)
		case synchrony, feature:
			writer = V1
		}
	}
	return writer
}
