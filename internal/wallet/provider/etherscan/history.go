package etherscan

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	// pageSize is the most that the free plan gives. Asking for more would make a
	// capped page look like the last.
	pageSize = 1000
	// A range of over wideRange blocks is narrowed for silence, maxTimeouts times
	// in a row, since a request may time out before the service says that it did.
	wideRange, maxTimeouts = 10_000, 3
)

// row is a row of any of the three lists.
type row struct {
	Hash      string      `json:"hash"`
	Block     wire.Scalar `json:"blockNumber"`
	Time      wire.Scalar `json:"timeStamp"`
	Index     wire.Scalar `json:"transactionIndex"`
	From      string      `json:"from"`
	To        string      `json:"to"`
	Contract  string      `json:"contractAddress"`
	Value     wire.Scalar `json:"value"`
	Type      string      `json:"type"`
	IsError   wire.Scalar `json:"isError"`
	GasUsed   wire.Scalar `json:"gasUsed"`
	GasPrice  wire.Scalar `json:"gasPrice"`
	Decimals  wire.Scalar `json:"tokenDecimal"`
	Symbol    string      `json:"tokenSymbol"`
	TokenID   wire.Scalar `json:"tokenID"`
	Succeeded wire.Scalar `json:"txreceipt_status"`
}

// moveCoin records a row of txlist or txlistinternal.
func (r *row) moveCoin(c *wire.Check, tx *wallet.Tx) {
	// A delegate call repeats the value of the call that it is part of.
	if r.IsError.True() || r.Succeeded == "0" || r.Type == "delegatecall" || r.Type == "callcode" {
		return
	}
	tx.Transfer(tx.Network.Coin(), strings.ToLower(r.From), strings.ToLower(cmp.Or(r.To, r.Contract)), c.Amount("value", r.Value))
}

func (e *explorer) History(_ context.Context, b *provider.Batch) ([]provider.Step, error) {
	type paid struct {
		*wallet.Tx
		gasPrice wire.Scalar
	}
	var sent []paid
	outer := e.list(b, "txlist", func(r *row, tx *wallet.Tx) {
		r.moveCoin(&b.Check, tx)
		if strings.EqualFold(r.From, b.Wallet) {
			tx.Fee = b.Product("gas", r.GasUsed, r.GasPrice)
			sent = append(sent, paid{tx, r.GasPrice})
		}
	})
	inner := e.list(b, "txlistinternal", func(r *row, tx *wallet.Tx) { r.moveCoin(&b.Check, tx) })
	tokens := e.list(b, "tokentx", func(r *row, tx *wallet.Tx) {
		if r.TokenID == "" {
			tx.Transfer(b.Asset(r.Contract, r.Decimals, r.Symbol), strings.ToLower(r.From), strings.ToLower(r.To), b.Amount("value", r.Value))
		}
	})
	steps := []provider.Step{outer.next, inner.next, tokens.next}
	if !b.Network.L1Fee {
		return steps, nil
	}
	// This step never runs ahead of txlist.
	return append(steps, func(ctx context.Context) (int64, error) {
		if len(sent) > 0 {
			if err := e.CompleteRollup(ctx, sent[0].Tx, sent[0].gasPrice); err != nil {
				return 0, err
			}
			sent = sent[1:]
		}
		if len(sent) > 0 {
			return sent[0].Block - 1, nil
		}
		return outer.left.From - 1, nil
	}), nil
}

// list pages through one action by block, since rows have no key to resume from
// and two real transfers can be identical.
type list struct {
	client wire.Client
	batch  *provider.Batch
	action string
	take   func(*row, *wallet.Tx)

	left     span.Range
	width    int64 // blocks in one request
	timeouts int
	page     int // above 1 while a single block fills pages
}

func (e *explorer) list(b *provider.Batch, action string, take func(*row, *wallet.Tx)) *list {
	return &list{client: e.client, batch: b, action: action, take: take, left: b.Range, width: b.Range.Len(), page: 1}
}

func (l *list) next(ctx context.Context) (int64, error) {
	asked := l.left.Head(l.width)
	if l.page > 1 {
		asked = l.left.Head(1)
	}
	rows, err := get[[]row](ctx, l.client, "account", l.action, url.Values{
		"address": {l.batch.Wallet}, "sort": {"asc"}, "page": {strconv.Itoa(l.page)}, "offset": {strconv.Itoa(pageSize)},
		"startblock": {strconv.FormatInt(asked.From, 10)}, "endblock": {strconv.FormatInt(asked.To, 10)},
	})
	switch class := fleet.ClassOf(err); {
	case class == fleet.TooLarge && asked.Len() > 1:
		l.width = asked.Len() / 2
		return l.left.From - 1, nil
	case class == fleet.Timeout && asked.Len() > wideRange && l.timeouts < maxTimeouts:
		l.width, l.timeouts = asked.Len()/8, l.timeouts+1
		return l.left.From - 1, nil
	case err != nil:
		return 0, err
	}
	l.timeouts = 0
	b, blocks, last := l.batch, make([]int64, len(rows)), int64(0)
	for i := range rows {
		blocks[i] = b.Ascending(&last, rows[i].Block)
	}
	switch {
	case len(rows) < pageSize || last > asked.To:
		l.left.From, l.page, l.width = asked.To+1, 1, min(2*l.width, span.MaxHeight)
	case last > asked.From:
		rows = rows[:slices.Index(blocks, last)]
		l.left.From = last
	default:
		l.page++
	}
	for i := range rows {
		// A genesis allocation is listed with a made-up hash.
		if r := &rows[i]; asked.Contains(blocks[i]) && !strings.HasPrefix(r.Hash, "GENESIS") {
			l.take(r, b.Tx(b.Hash(r.Hash), blocks[i], b.Index(r.Index), b.Unix("timeStamp", r.Time)))
		}
	}
	return l.left.From - 1, nil
}

// Read adds the transaction's internal transfers to what its receipt shows.
func (e *explorer) Read(ctx context.Context, address, hash string) (*wallet.Tx, bool, error) {
	tx, _, err := e.Node.Read(ctx, address, hash)
	if err != nil {
		return nil, false, err
	}
	rows, err := get[[]row](ctx, e.client, "account", "txlistinternal", url.Values{"txhash": {hash}})
	if err != nil {
		return nil, false, err
	}
	var check wire.Check
	for i := range rows {
		rows[i].moveCoin(&check, tx)
	}
	return tx, true, check.Err()
}
