package sheet

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// Tables are the names of what can be exported.
var Tables = []string{"actions", "signals", "lots", "performance", "disposals", "income"}

// Export is one table of some wallets.
type Export struct {
	// Table is one of Tables.
	Table   string
	Wallets []store.Key
	Period  store.Period
	// JSON asks for an array, an item a line, in place of CSV.
	JSON bool
}

// Spool writes the tables as they stand at one moment. It goes by way of a temporary file, so that
// a slow reader of out keeps no transaction open.
func (e Export) Spool(ctx context.Context, out io.Writer, tables *store.Store) error {
	file, err := os.CreateTemp("", "basalt-export-")
	if err != nil {
		return fmt.Errorf("an export needs a temporary file; set TMPDIR to a writable folder: %w", err)
	}
	defer file.Close()
	_ = os.Remove(file.Name()) // an open file needs no name, and none is left if the process is killed
	if err := tables.View(ctx, func(r store.Reader) error { return e.Write(ctx, file, r) }); err != nil {
		return err
	}
	_, err = io.Copy(out, io.NewSectionReader(file, 0, math.MaxInt64))
	return err
}

// Write streams the export, wallet by wallet and oldest first.
func (e Export) Write(ctx context.Context, out io.Writer, r store.Reader) error {
	switch e.Table {
	case "signals":
		return write(ctx, out, e, r.Signals, signalHeader, signalRows)
	case "disposals":
		return write(ctx, out, e, r.Disposals, disposalHeader, disposalRows)
	case "income":
		return write(ctx, out, e, r.Income, incomeHeader, incomeRows)
	case "lots":
		return write(ctx, out, e, r.Lots, lotHeader, lotRows)
	case "performance":
		return write(ctx, out, e, r.Performance, performanceHeader, performanceRows)
	}
	return write(ctx, out, e, r.Actions, actionHeader, actionRows)
}

type lister[T any] func(context.Context, store.Key, store.Paging) (store.Page[T], error)

func write[T any](ctx context.Context, out io.Writer, e Export, list lister[T], header []string, rows func(T) [][]string) error {
	each := func(visit func(T) error) error {
		for _, key := range e.Wallets {
			page := func(p store.Paging) (store.Page[T], error) {
				p.Period = e.Period
				return list(ctx, key, p)
			}
			if err := store.Each(page, visit); err != nil {
				return err
			}
		}
		return nil
	}
	if e.JSON {
		return writeJSON(out, each)
	}
	table := csv.NewWriter(out)
	_ = table.Write(header) // The writer keeps its first error.
	err := each(func(item T) error {
		for _, row := range rows(item) {
			if err := table.Write(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

func writeJSON[T any](out io.Writer, each func(func(T) error) error) error {
	buffered := bufio.NewWriter(out)
	before := "\n"
	_ = buffered.WriteByte('[') // The writer keeps its first error.
	err := each(func(item T) error {
		line, err := json.Marshal(item)
		if err == nil {
			_, _ = buffered.WriteString(before)
			_, err = buffered.Write(line)
		}
		before = ",\n"
		return err
	})
	if err != nil {
		return err
	}
	_, _ = buffered.WriteString("\n]\n")
	return buffered.Flush()
}

// Words go through text.Cell, so that none is taken for a formula. Numbers keep their minus sign.

func placeCells(key store.Key, block int64, at time.Time) []string {
	return []string{text.Cell(string(key.Chain)), text.Cell(key.Wallet), strconv.FormatInt(block, 10), at.Format(time.RFC3339)}
}

func legCells(a store.Action) []string {
	return []string{
		text.Cell(a.TxHash), text.Cell(a.Token), text.Cell(a.Symbol), a.Amount, strconv.Itoa(a.Decimals), a.Quantity, a.USD.String(),
	}
}

var actionHeader = []string{
	"chain", "wallet", "block", "block_time", "id", "tx_index", "kind",
	"tx_hash", "token", "symbol", "amount", "decimals", "quantity", "usd_value", "spam", "ignored", "counterparty",
}

func actionRows(a store.Action) [][]string {
	index := ""
	if a.TxIndex != nil {
		index = strconv.Itoa(*a.TxIndex)
	}
	row := append(placeCells(a.Key, a.Block, a.Time), text.Cell(a.ID), index, string(a.Kind))
	return [][]string{append(append(row, legCells(a)...), strconv.FormatBool(a.Spam), strconv.FormatBool(a.Ignored), text.Cell(a.Counterparty))}
}

var signalHeader = []string{
	"chain", "wallet", "block", "block_time", "id", "type", "action_id",
	"tx_hash", "token", "symbol", "amount", "decimals", "quantity", "usd_value", "nature", "counterparty",
}

func signalRows(s store.Signal) (rows [][]string) {
	for _, leg := range s.Actions {
		row := append(placeCells(s.Key, s.Block, s.Time), text.Cell(s.ID), string(s.Type), text.Cell(leg.ID))
		row = append(row, legCells(leg.Action)...)
		rows = append(rows, append(row, string(s.Nature), text.Cell(leg.Counterparty)))
	}
	return rows
}

var lotHeader = []string{
	"chain", "wallet", "block", "block_time", "action_id", "token", "symbol", "decimals", "opened", "realized_usd", "uncovered", "lots", "nature",
}

func lotRows(b store.Booking) [][]string {
	return [][]string{append(placeCells(b.Key, b.Block, b.Time), text.Cell(b.ActionID), text.Cell(b.Token), text.Cell(b.Symbol),
		strconv.Itoa(b.Decimals), strconv.FormatBool(b.Opened), b.Realized.String(), b.Uncovered, text.Cell(string(b.Lots)), string(b.Nature))}
}

var performanceHeader = []string{
	"chain", "wallet", "block", "block_time", "token", "realized_usd", "realized_pct", "cost_usd", "oversold",
}

func performanceRows(p store.Performance) [][]string {
	return [][]string{append(placeCells(p.Key, p.Block, p.Time), text.Cell(p.Token),
		p.Realized.String(), p.Percent.String(), p.Cost.String(), strconv.FormatBool(p.Oversold))}
}
