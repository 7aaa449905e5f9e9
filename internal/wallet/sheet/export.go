package sheet

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// Tables are the names of what can be exported.
var Tables = []string{"actions", "signals", "lots", "performance"}

// Export is one table of some wallets.
type Export struct {
	// Table is one of Tables.
	Table   string
	Wallets []signals.Key
	// JSON asks for an array, an item a line, in place of CSV.
	JSON bool
}

// Write streams the export, wallet by wallet and oldest first.
func (e Export) Write(ctx context.Context, out io.Writer, r signals.Reader) error {
	switch e.Table {
	case "signals":
		return write(ctx, out, e, r.Signals, signalHeader, signalRows)
	case "lots":
		return write(ctx, out, e, r.Lots, lotHeader, lotRows)
	case "performance":
		return write(ctx, out, e, r.Performance, performanceHeader, performanceRows)
	}
	return write(ctx, out, e, r.Actions, actionHeader, actionRows)
}

type lister[T any] func(context.Context, signals.Key, signals.Paging) (signals.Page[T], error)

func write[T any](ctx context.Context, out io.Writer, e Export, list lister[T], header []string, rows func(T) [][]string) error {
	each := func(visit func(T) error) error {
		for _, key := range e.Wallets {
			page := func(p signals.Paging) (signals.Page[T], error) { return list(ctx, key, p) }
			if err := signals.Each(page, visit); err != nil {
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
	buffered, before := bufio.NewWriter(out), "\n"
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

func placeCells(key signals.Key, block int64, at time.Time) []string {
	return []string{text.Cell(string(key.Chain)), text.Cell(key.Wallet), strconv.FormatInt(block, 10), at.Format(time.RFC3339)}
}

func legCells(a signals.Action) []string {
	return []string{
		text.Cell(a.TxHash), text.Cell(a.Token), text.Cell(a.Symbol), a.Amount, strconv.Itoa(a.Decimals), a.Quantity, a.USD.String(),
	}
}

var actionHeader = []string{
	"chain", "wallet", "block", "block_time", "id", "tx_index", "kind",
	"tx_hash", "token", "symbol", "amount", "decimals", "quantity", "usd_value", "spam",
}

func actionRows(a signals.Action) [][]string {
	index := ""
	if a.TxIndex != nil {
		index = strconv.Itoa(*a.TxIndex)
	}
	row := append(placeCells(a.Key, a.Block, a.Time), text.Cell(a.ID), index, string(a.Kind))
	return [][]string{append(append(row, legCells(a)...), strconv.FormatBool(a.Spam))}
}

var signalHeader = []string{
	"chain", "wallet", "block", "block_time", "id", "type", "action_id",
	"tx_hash", "token", "symbol", "amount", "decimals", "quantity", "usd_value",
}

func signalRows(s signals.Signal) (rows [][]string) {
	for _, leg := range s.Actions {
		row := append(placeCells(s.Key, s.Block, s.Time), text.Cell(s.ID), string(s.Type), text.Cell(leg.ID))
		rows = append(rows, append(row, legCells(leg)...))
	}
	return rows
}

var lotHeader = []string{
	"chain", "wallet", "block", "block_time", "action_id", "token", "symbol", "decimals", "opened", "realized_usd", "uncovered", "lots",
}

func lotRows(b signals.Booking) [][]string {
	return [][]string{append(placeCells(b.Key, b.Block, b.Time), text.Cell(b.ActionID), text.Cell(b.Token), text.Cell(b.Symbol),
		strconv.Itoa(b.Decimals), strconv.FormatBool(b.Opened), b.Realized.String(), b.Uncovered, text.Cell(string(b.Lots)))}
}

var performanceHeader = []string{
	"chain", "wallet", "block", "block_time", "token", "realized_usd", "realized_pct", "cost_usd", "oversold",
}

func performanceRows(p signals.Performance) [][]string {
	return [][]string{append(placeCells(p.Key, p.Block, p.Time), text.Cell(p.Token),
		p.Realized.String(), p.Percent.String(), p.Cost.String(), strconv.FormatBool(p.Oversold))}
}
