package monitor

import (
	"context"
	"encoding/json"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Explorer reads the stored blocks, transactions and rows. Without the chain tables it knows a
// block or a transaction only by the rows that other tables have of it. Hashes are upper-case hex.
type Explorer interface {
	Catalog(ctx context.Context) (Catalog, error)
	// Blocks lists them newest first, from a Page's Next or else from the newest.
	Blocks(ctx context.Context, after string) (Page[BlockSummary], error)
	Block(ctx context.Context, height int64) (Block, error)
	Transactions(ctx context.Context, q TxQuery) (Page[TxSummary], error)
	Transaction(ctx context.Context, key TxKey) (Tx, error)
	Rows(ctx context.Context, q RowQuery) (RowPage, error)
	// Uptime tells who signed the newest stored blocks.
	Uptime(ctx context.Context) (Uptime, error)
	// ValidatorDays gives the last thirty days of the validator with that consensus address.
	ValidatorDays(ctx context.Context, address string) ([]ValidatorDay, error)
}

// Page is part of a list. A search that no index serves reads only so many rows at a time, so
// its page may be empty and yet have a Next.
type Page[Item any] struct {
	Items []Item `json:"items"`
	// Next asks for the page after this one. It is empty at the end of the list.
	Next string `json:"next,omitempty"`
	// Searched is the height that such a search has reached. It is 0 for any other list.
	Searched int64 `json:"searched,omitempty"`
}

// Catalog says what there is to explore.
type Catalog struct {
	Tables []IndexedTable `json:"tables"`
	// Blocks and Transactions are set where those chain tables keep up with the others.
	Blocks       bool `json:"blocks"`
	Transactions bool `json:"transactions"`
}

// IndexedTable is a handler's table.
type IndexedTable struct {
	Name    string     `json:"name"`
	Handler string     `json:"handler"`
	Rows    int64      `json:"rows"`    // an estimate
	Heights span.Range `json:"heights"` // of its lowest and highest row; zero without rows
}

// RowCount is how many rows a table has of a block or a transaction.
type RowCount struct {
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
}

// BlockSummary is a block in a list. Hash is empty if chain_blocks lacks it; Txs then counts
// only the transactions that made rows.
type BlockSummary struct {
	Height     int64      `json:"height"`
	Time       time.Time  `json:"time,omitzero"`
	Hash       string     `json:"hash,omitempty"`
	Proposer   string     `json:"proposer,omitempty"` // its moniker, or else its consensus address
	Txs        int        `json:"txs"`
	Validators int        `json:"validators,omitempty"` // in the commit that it carries
	Absent     int        `json:"absent,omitempty"`
	Stored     []RowCount `json:"stored,omitempty"`
}

// Block is one block.
type Block struct {
	BlockSummary
	Missed []string `json:"missed,omitempty"` // the absent validators, named as Proposer is
}

// TxQuery lists transactions, newest first, or those of one block in their order.
// At most one of Height, Hash and Address is set.
type TxQuery struct {
	Height  int64  `json:"height,omitempty"`
	Hash    string `json:"hash,omitempty"`
	Address string `json:"address,omitempty"`
	After   string `json:"after,omitempty"`
}

// TxKey names a transaction. A chain may hold one hash at several heights.
type TxKey struct {
	Height int64  `json:"height"`
	Hash   string `json:"hash"`
}

// TxSummary is a transaction in a list.
type TxSummary struct {
	TxKey
	Time time.Time `json:"time"`
	// Result is absent if chain_transactions lacks the transaction.
	Result *TxResult `json:"result,omitempty"`
	// Who is its first signer or, without a Result, the first name in its rows.
	Who    string     `json:"who,omitempty"`
	Stored []RowCount `json:"stored,omitempty"`
	// OfBlock marks the stand-in for the events that a block emits outside any transaction.
	OfBlock bool `json:"of_block,omitempty"`
}

// TxResult is what chain_transactions has of a transaction. In a list, Memo and Error are clipped.
type TxResult struct {
	Index     int             `json:"index"`
	Code      int64           `json:"code"`
	Codespace string          `json:"codespace,omitempty"`
	Error     string          `json:"error,omitempty"`
	Memo      string          `json:"memo"`
	Fee       json.RawMessage `json:"fee,omitempty"` // amounts by denom
	GasWanted int64           `json:"gas_wanted"`
	GasUsed   int64           `json:"gas_used"`
	Signers   []string        `json:"signers"`
	Messages  int             `json:"message_count"`
	Type      string          `json:"type,omitempty"` // of its first message
}

// Tx is one transaction, within the reader's limits.
type Tx struct {
	TxSummary
	Messages  []Message    `json:"messages"`
	Addresses []string     `json:"addresses"`
	Events    []StoredRows `json:"events"`
}

// Message is one message of a transaction.
type Message struct {
	Index int             `json:"index"`
	Type  string          `json:"type"`
	Body  json.RawMessage `json:"body,omitempty"`
	Bytes int64           `json:"bytes"` // of the stored body, as JSON
	// Abridged is set for a body over the limit. Body then has only the start of its lists, or is absent.
	Abridged  bool   `json:"abridged,omitempty"`
	Undecoded string `json:"undecoded,omitempty"` // why the body is absent or incomplete
}

// StoredRows is the first of a table's rows of one transaction, as JSON objects.
type StoredRows struct {
	Table string            `json:"table"`
	Total int64             `json:"total"`
	Rows  []json.RawMessage `json:"rows"`
}

// RowQuery pages a table, newest first unless Ascending.
type RowQuery struct {
	Table string `json:"table"` // or its handler
	// Filter is words that must all hold: column=value, with != < <= > >= or ~ for "contains";
	// a height or a range; a transaction's hash; or text that some column contains.
	Filter    string `json:"filter,omitempty"`
	Ascending bool   `json:"ascending,omitempty"`
	After     string `json:"after,omitempty"`
}

// RowPage is a page of a table.
type RowPage struct {
	Page[Row]
	Table   string   `json:"table"`
	Columns []Column `json:"columns"`
}

// Column heads one cell of each Row.
type Column struct {
	Name   string `json:"name"`
	Number bool   `json:"number,omitempty"`
}

// Row is a row as text. A cell is nil for NULL, and is clipped if long.
type Row struct {
	TxKey           // without a Hash in chain_blocks
	Cells []*string `json:"cells"`
}

// Uptime covers the commits that a run of blocks carry, the least reliable validator first.
type Uptime struct {
	Heights    span.Range  `json:"heights"`
	Validators []Validator `json:"validators"`
}

// The marks of a Validator.
const (
	MarkSigned  = '+'
	MarkMissed  = '-'
	MarkUnknown = '.' // it was not in the set, or the commit is not stored
)

// Validator is one validator's recent votes.
type Validator struct {
	Address  string `json:"address"` // consensus address
	Moniker  string `json:"moniker,omitempty"`
	Operator string `json:"operator,omitempty"`
	Marks    string `json:"marks"` // one for each height
}

// ValidatorDay counts a validator's votes on one UTC day.
type ValidatorDay struct {
	Date   string `json:"date"` // YYYY-MM-DD
	Signed int64  `json:"signed"`
	Missed int64  `json:"missed"`
}
