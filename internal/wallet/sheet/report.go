package sheet

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// IsReport reports whether the export is of disposals or income.
func (e Export) IsReport() bool { return e.Table == "disposals" || e.Table == "income" }

// Cautions says, for each wallet where that is so, why the report may not be whole.
func (e Export) Cautions(ctx context.Context, r store.Reader) (cautions []string, err error) {
	for _, key := range e.Wallets {
		w, err := r.Wallet(ctx, key)
		if errors.Is(err, store.ErrUnknown) {
			continue
		} else if err != nil {
			return nil, err
		}
		doubts := w.Doubts()
		if w.State != store.Synced {
			doubts = append(doubts, "it is "+string(w.State))
		}
		earlier, err := r.Actions(ctx, key, store.Paging{Limit: 1, Period: store.Period{To: e.Period.From}})
		if err != nil {
			return nil, err
		}
		reachesBack := len(earlier.Items) > 0 && !e.Period.From.IsZero()
		if w.FirstBlock != nil && *w.FirstBlock > 0 && !reachesBack {
			doubts = append(doubts, fmt.Sprintf("nothing before block %d has been fetched (see basalt wallet add -since)", *w.FirstBlock))
		}
		if len(doubts) > 0 {
			cautions = append(cautions, key.String()+": "+strings.Join(doubts, ", "))
		}
	}
	return cautions, nil
}

// reportRow puts the cells that are particular to a report between those that both have.
func reportRow(r store.Reported, own ...string) [][]string {
	flags := make([]string, len(r.Flags))
	for i, flag := range r.Flags {
		flags[i] = string(flag)
	}
	row := append([]string{text.Cell(r.Owner), text.Cell(string(r.Chain)), text.Cell(r.Wallet), text.Cell(r.Symbol), r.Quantity}, own...)
	return [][]string{append(row, strings.Join(flags, " "), text.Cell(r.Token), text.Cell(r.Counterparty),
		strconv.FormatInt(r.Block, 10), text.Cell(r.TxHash), text.Cell(r.ActionID))}
}

func reportHeader(own ...string) []string {
	header := append([]string{"owner", "chain", "wallet", "symbol", "quantity"}, own...)
	return append(header, "flags", "token", "counterparty", "block", "tx_hash", "action_id")
}

var disposalHeader = reportHeader("acquired_at", "sold_at", "proceeds_usd", "cost_usd", "gain_usd", "holding_days", "term", "nature", "lot_id")

func disposalRows(d store.Disposal) [][]string {
	var acquired, days string
	if d.Acquired != nil {
		acquired = d.Acquired.Format(time.RFC3339)
		days = strconv.Itoa(*d.Days)
	}
	return reportRow(d.Reported, acquired, d.Sold.Format(time.RFC3339), d.Proceeds.String(), d.Cost.String(), d.Gain.String(),
		days, string(d.Term), string(d.Nature), text.Cell(d.LotID))
}

var incomeHeader = reportHeader("received_at", "value_usd")

func incomeRows(i store.Income) [][]string {
	return reportRow(i.Reported, i.Received.Format(time.RFC3339), i.Value.String())
}
