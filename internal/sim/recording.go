package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Recording is a run of consecutive blocks as a real node sent them. A node
// serves it byte for byte, so its Dialect must be that of the recorded node.
type Recording struct {
	first  int64
	id     string
	blocks []recordedBlock
}

type recordedBlock struct {
	time                        time.Time
	block, blockID, header, lcd json.RawMessage
	results                     renderedResults
	txs, responses              []json.RawMessage
}

// RecordedReplies hold one reply a line, and the same heights in each.
type RecordedReplies struct {
	Block, BlockResults, LCDBlock, LCDTxSearch []byte
}

// NewRecording splits the replies into the pieces that a node serves.
func NewRecording(replies RecordedReplies) (*Recording, error) {
	lines := func(b []byte) [][]byte { return bytes.Split(bytes.TrimSpace(b), []byte("\n")) }
	blocks, results, lcd, searches := lines(replies.Block), lines(replies.BlockResults), lines(replies.LCDBlock), lines(replies.LCDTxSearch)
	if n := len(blocks); len(results) != n || len(lcd) != n || len(searches) != n {
		return nil, errors.New("the recorded files differ in length")
	}
	r := &Recording{}
	for i := range blocks {
		if err := r.add(blocks[i], results[i], lcd[i], searches[i]); err != nil {
			return nil, fmt.Errorf("line %d of the recording: %w", i+1, err)
		}
	}
	return r, nil
}

func (r *Recording) add(blockLine, resultsLine, lcdLine, searchLine []byte) error {
	var (
		block, results struct{ Result json.RawMessage }
		parts          struct {
			BlockID json.RawMessage `json:"block_id"`
			Block   struct{ Header json.RawMessage }
		}
		header struct {
			ChainID string `json:"chain_id"`
			Height  int64  `json:",string"`
			Time    time.Time
		}
		executed struct {
			Txs json.RawMessage `json:"txs_results"`
		}
		txResults []json.RawMessage
		search    struct {
			Txs       []json.RawMessage
			Responses []json.RawMessage `json:"tx_responses"`
		}
	)
	if err := errors.Join(
		json.Unmarshal(blockLine, &block), json.Unmarshal(block.Result, &parts), json.Unmarshal(parts.Block.Header, &header),
		json.Unmarshal(resultsLine, &results), json.Unmarshal(results.Result, &executed), json.Unmarshal(executed.Txs, &txResults),
		json.Unmarshal(searchLine, &search),
	); err != nil {
		return err
	}
	if len(r.blocks) == 0 {
		r.first, r.id = header.Height, header.ChainID
	}
	b := recordedBlock{
		time: header.Time, block: block.Result, blockID: parts.BlockID, header: parts.Block.Header, lcd: lcdLine,
		txs: search.Txs, responses: search.Responses,
	}
	_, b.results.rest, _ = bytes.Cut(results.Result, executed.Txs)
	for _, tx := range txResults {
		b.results.txs = append(b.results.txs, tx)
	}
	r.blocks = append(r.blocks, b)
	return nil
}

// ID is the chain id.
func (r *Recording) ID() string { return r.id }

// First is the lowest recorded height.
func (r *Recording) First() int64 { return r.first }

// Tip is the highest recorded height.
func (r *Recording) Tip() int64 { return r.first + int64(len(r.blocks)) - 1 }

// TimeOf is the header time of a height.
func (r *Recording) TimeOf(height int64) time.Time { return r.at(height).time }

// TxCount is the number of transactions at a height.
func (r *Recording) TxCount(height int64) int { return len(r.at(height).results.txs) }

func (r *Recording) at(height int64) *recordedBlock { return &r.blocks[height-r.first] }

func (r *Recording) tip() head { return head{height: r.Tip()} }

func (r *Recording) foreign() Ledger { return NewChain(ChainOptions{First: r.first, Tip: r.Tip()}) }

func (r *Recording) resultsAt(height int64, _ Dialect) renderedResults { return r.at(height).results }

func (r *Recording) writeBlockHash(w wire, height int64) {
	var id struct{ Hash string }
	_ = json.Unmarshal(r.at(height).blockID, &id) // NewRecording has parsed it
	w.text(id.Hash)
}

func (r *Recording) writeHeader(w wire, height int64) { w.raw(r.at(height).header) }

func (r *Recording) writeMeta(w wire, height int64) {
	b := r.at(height)
	w.text(`{"block_id":`).raw(b.blockID).text(`,"block_size":"`).number(int64(len(b.block))).text(`","header":`).raw(b.header)
	w.text(`,"num_txs":"`).number(int64(r.TxCount(height))).text(`"}`)
}

func (r *Recording) writeBlock(w wire, height int64) { w.raw(r.at(height).block) }

func (r *Recording) writeLCDBlock(w wire, height int64, _ Dialect) { w.raw(r.at(height).lcd) }

func (r *Recording) writeTx(w wire, height int64, index int) { w.raw(r.at(height).txs[index]) }

func (r *Recording) writeTxResponse(w wire, height int64, index int, _ Dialect) {
	w.raw(r.at(height).responses[index])
}
