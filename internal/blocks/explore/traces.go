package explore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// traceRows is how many of a table's rows make one page of transactions, besides the rest of the last block's.
const traceRows = 3000

// blockEventsHash starts the hash that stands in for a transaction's in a block's own events.
var blockEventsHash = strings.Repeat("FF", 24)

// trace is what the tables of events have of one transaction.
type trace struct {
	monitor.TxSummary
	firstEvent int
}

// traces lists transactions by their rows in the tables of events, newest first. A page holds
// whole blocks. pick chooses a table's rows; nil takes them all.
func (r reading) traces(ctx context.Context, heights span.Range, pick func(table) (*filter, error)) (page monitor.Page[monitor.TxSummary], err error) {
	var all []trace
	more, searches := false, false
	for _, t := range r.events {
		f := &filter{}
		if pick != nil {
			f, err = pick(t)
			if err != nil {
				return page, err
			}
		}
		f.heights = heights
		searches = searches || f.searches()
		stopped, err := r.step(ctx, t, f, false)
		if err != nil {
			return page, err
		}
		found, rows, err := r.tracesIn(ctx, t, f)
		if err != nil {
			return page, err
		}
		// The next table need go no further down than this one did.
		heights.From = f.heights.From
		if rows >= traceRows {
			heights.From = found[len(found)-1].Height
		}
		more = more || stopped || rows >= traceRows
		all = append(all, found...)
	}
	all = slices.DeleteFunc(all, func(t trace) bool { return t.Height < heights.From })
	page.Items = merge(all)
	if more && heights.From > 1 {
		page.Next = strconv.FormatInt(heights.From, 10)
	}
	if searches {
		page.Searched = heights.From
	}
	return page, nil
}

func (r reading) tracesIn(ctx context.Context, t table, f *filter) (found []trace, total int64, err error) {
	who := "NULL::text"
	if i := slices.IndexFunc(t.Columns, func(c readable.Column) bool { return c.Kind == readable.Text && c.Name != "event_type" }); i >= 0 {
		who = t.Columns[i].Raw
	}
	sql := fmt.Sprintf(`
		SELECT block_height, upper(encode(tx_hash, 'hex')), min(timestamp), min(event_idx), count(*), coalesce((array_agg(who ORDER BY event_idx))[1], '')
		FROM (SELECT t.block_height, t.tx_hash, t.timestamp, t.event_idx, left(%s, %d) AS who FROM %s%s
		      ORDER BY t.block_height DESC FETCH FIRST %d ROWS WITH TIES) AS found
		GROUP BY block_height, tx_hash ORDER BY block_height DESC`, who, cellLength, t.From(), f, traceRows)
	found, err = pgx.CollectRows(r.query(ctx, sql, f.values...), func(row pgx.CollectableRow) (one trace, err error) {
		count := monitor.RowCount{Table: t.Name}
		err = row.Scan(&one.Height, &one.Hash, &one.Time, &one.firstEvent, &count.Rows, &one.Who)
		one.Time = one.Time.UTC()
		one.Stored = []monitor.RowCount{count}
		one.OfBlock = strings.HasPrefix(one.Hash, blockEventsHash)
		total += count.Rows
		return one, err
	})
	return found, total, err
}

// merge joins the tables' traces of each transaction, newest first.
func merge(traces []trace) (merged []monitor.TxSummary) {
	slices.SortStableFunc(traces, func(a, b trace) int {
		return cmp.Or(cmp.Compare(b.Height, a.Height), cmp.Compare(b.firstEvent, a.firstEvent), strings.Compare(a.Hash, b.Hash))
	})
	places := map[monitor.TxKey]int{}
	for _, t := range traces {
		place, met := places[t.TxKey]
		if met {
			merged[place].Stored = append(merged[place].Stored, t.Stored...)
			continue
		}
		places[t.TxKey] = len(merged)
		merged = append(merged, t.TxSummary)
	}
	return merged
}

// trim ends a long page of traces after the block that fills it.
func trim(page monitor.Page[monitor.TxSummary]) monitor.Page[monitor.TxSummary] {
	for i := pageSize; i < len(page.Items); i++ {
		if last := page.Items[i-1].Height; page.Items[i].Height != last {
			page.Items = page.Items[:i]
			page.Next = strconv.FormatInt(last, 10)
			break
		}
	}
	return page
}

// below returns the heights that are left after a Next that is a height.
func below(next string) (span.Range, error) {
	if next == "" {
		return allHeights, nil
	}
	height, _, _ := strings.Cut(next, " ")
	last, err := parseNext(height)
	return span.Range{From: 1, To: last - 1}, err
}
