package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

type txPage = monitor.Page[monitor.TxSummary]

// Transactions implements monitor.Explorer.
func (e *Explorer) Transactions(ctx context.Context, q monitor.TxQuery) (txPage, error) {
	return read(ctx, e, func(r reading) (txPage, error) {
		heights, err := below(q.After)
		switch {
		case err != nil:
			return txPage{}, err
		case q.Height > 0:
			return r.ofBlock(ctx, q)
		case q.Hash != "":
			return r.withHash(ctx, q, heights)
		case q.Address != "" && r.keepsUp(chainAddresses):
			return r.listed(ctx, chainAddresses, q)
		case q.Address != "":
			page, err := r.traces(ctx, heights, func(t table) (*filter, error) { return r.naming(ctx, t, q.Address) })
			return trim(page), err
		case r.keepsUp(chainTransactions):
			return r.listed(ctx, chainTransactions, q)
		}
		page, err := r.traces(ctx, heights, nil)
		return trim(page), err
	})
}

func (r reading) ofBlock(ctx context.Context, q monitor.TxQuery) (txPage, error) {
	if r.has(chainTransactions) {
		page, err := r.listed(ctx, chainTransactions, q)
		if err != nil || len(page.Items) > 0 || q.After != "" {
			return page, err
		}
	}
	page, err := r.traces(ctx, span.At(q.Height), nil)
	slices.Reverse(page.Items)
	return txPage{Items: page.Items}, err
}

// withHash asks the index of chain_transactions, and then searches the heights that it lacks.
func (r reading) withHash(ctx context.Context, q monitor.TxQuery, heights span.Range) (txPage, error) {
	if r.has(chainTransactions) {
		// The one that succeeded comes first.
		found, err := r.results(ctx, cellLength, "SELECT * FROM chain_transactions WHERE tx_hash = $1 LIMIT 100", "code <> 0, block_height", asBytea(q.Hash))
		if err != nil || len(found) > 0 {
			return txPage{Items: found}, err
		}
		covered, err := r.coveredFrom(ctx, chainTransactions, min(heights.To, r.newestEvent()))
		if err != nil {
			return txPage{}, err
		}
		if covered > 0 {
			heights.To = covered - 1
		}
	}
	return r.traces(ctx, heights, func(t table) (*filter, error) {
		f := &filter{}
		return f, r.compare(ctx, t, f, "tx_hash", "=", q.Hash)
	})
}

func (c *catalog) newestEvent() (height int64) {
	for _, t := range c.events {
		height = max(height, t.summary.Heights.To)
	}
	return height
}

// listed pages chain_transactions along the key of that table or of chain_addresses.
func (r reading) listed(ctx context.Context, keys string, q monitor.TxQuery) (page txPage, err error) {
	var where clause
	order, past := "block_height DESC, tx_index DESC", "<"
	if q.Height > 0 {
		order, past = "block_height, tx_index", ">"
		where.and("block_height = " + where.value(q.Height))
	} else if q.Address != "" {
		where.and("address = " + where.value(strings.ToLower(q.Address)))
	}
	if q.After != "" {
		height, index, _ := strings.Cut(q.After+" 0", " ")
		index, _, _ = strings.Cut(index, " ")
		where.and(fmt.Sprintf("(block_height, tx_index) %s (%s, %s)", past, where.value(height), where.value(index)))
	}
	chosen := fmt.Sprintf(`SELECT t.* FROM (SELECT block_height, tx_index FROM %s%s ORDER BY %s LIMIT %d) AS chosen
		JOIN chain_transactions t USING (block_height, tx_index)`, keys, &where, order, pageSize)
	page.Items, err = r.results(ctx, cellLength, chosen, order, where.values...)
	if len(page.Items) == pageSize {
		last := page.Items[pageSize-1]
		page.Next = fmt.Sprint(last.Height, last.Result.Index)
	}
	return page, err
}

// results reads the rows of chain_transactions that a query chooses, with texts of up to length characters.
func (r reading) results(ctx context.Context, length int, chosen, order string, values ...any) ([]monitor.TxSummary, error) {
	sql := fmt.Sprintf(`
		SELECT block_height, upper(encode(tx_hash, 'hex')), timestamp, tx_index, code, coalesce(left(codespace, %[1]d), ''),
		       coalesce(left(error, %[1]d), ''), coalesce(left(memo, %[1]d), ''), fee::text, gas_wanted, gas_used, signers[:%[1]d], message_count,
		       coalesce((SELECT left(type, %[1]d) FROM chain_messages m WHERE (m.block_height, m.tx_index) = (t.block_height, t.tx_index)
		                 ORDER BY msg_index LIMIT 1), '')
		FROM (%s) AS t ORDER BY %s`, length, chosen, order)
	return pgx.CollectRows(r.query(ctx, sql, values...), func(row pgx.CollectableRow) (tx monitor.TxSummary, err error) {
		result := &monitor.TxResult{}
		err = row.Scan(&tx.Height, &tx.Hash, &tx.Time, &result.Index, &result.Code, &result.Codespace, &result.Error, &result.Memo,
			(*[]byte)(&result.Fee), &result.GasWanted, &result.GasUsed, &result.Signers, &result.Messages, &result.Type)
		tx.Time = tx.Time.UTC()
		tx.Result = result
		if len(result.Signers) > 0 {
			tx.Who = result.Signers[0]
		}
		return tx, err
	})
}
