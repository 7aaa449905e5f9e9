// Package chaintxs stores the transactions of any Cosmos chain, their messages and the addresses
// that they name. Each of the three tables is a handler of its own.
package chaintxs

import (
	"context"
	"embed"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// The names of the handlers and of their tables.
const (
	TransactionsName = "chain_transactions"
	MessagesName     = "chain_messages"
	AddressesName    = "chain_addresses"
)

//go:embed migrations/*.sql
var migrations embed.FS

// New returns the three handlers.
func New(settings config.ChainMessages) []events.Handler {
	return []events.Handler{newTransactions(), newMessages(settings), newAddresses()}
}

// base is what the handlers share.
type base struct {
	table  events.Table
	filter cosmos.Filter
}

func newBase(name string, filter cosmos.Filter, key []string, columns ...events.Column) base {
	filter.TxDetails = true
	position := []events.Column{{Name: "tx_index", Type: events.Integer32}, {Name: "tx_hash", Type: events.Binary}}
	return base{filter: filter, table: events.Table{
		Name: name, Key: slices.Concat([]string{"block_height", "tx_index"}, key), Columns: slices.Concat(position, columns),
	}}
}

// Name implements events.Handler.
func (b *base) Name() string { return b.table.Name }

// Filter implements events.Handler.
func (b *base) Filter() cosmos.Filter { return b.filter }

// Table implements events.Handler.
func (b *base) Table() events.Table { return b.table }

// Setup implements events.Handler.
func (*base) Setup(ctx context.Context, db *pg.DB) error {
	return events.ExplainTakenName(db.Migrate(ctx, "chaintxs", migrations))
}

// NewDecoder implements events.Handler.
func (*base) NewDecoder() events.Decoder { return nil }

// entry is one of a block's transactions, with all that is known of it.
type entry struct {
	cosmos.Tx
	*cosmos.TxDetail
	envelope
	index  int32
	events []cosmos.Event // those that the batch has kept
}

// begin starts a row about the transaction.
func (e *entry) begin(rows *events.Rows) {
	rows.BeginFor(e.index)
	rows.Int32(e.index)
	rows.Bytes(e.Hash[:])
}

// eachEntry returns the decoder that runs add on each transaction of a block.
func eachEntry(add func(*entry, *events.Rows)) events.BlockDecoder {
	return func(block *cosmos.Block, rows *events.Rows) {
		rest := block.Events
		for i, tx := range block.Txs {
			e := entry{Tx: tx, TxDetail: &block.Details[i], envelope: openEnvelope(block.Details[i].Raw), index: int32(i)}
			for len(rest) > 0 && rest[0].Tx < e.index {
				rest = rest[1:]
			}
			own := 0
			for own < len(rest) && rest[own].Tx == e.index {
				own++
			}
			e.events = rest[:own]
			add(&e, rows)
		}
	}
}
