package etherscan

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	pageSize = 1000 // the most that the free plan gives
	// A range of over wideRange blocks is narrowed for silence, maxTimeouts times
	// in a row, since a request may time out before the service says that it did.
	wideRange, maxTimeouts = 10_000, 3
)

// list pages through one action by block, since rows have no key to resume from
// and two real transfers can be identical. An explorer may give fewer rows than
// were asked for, so a page's last block is never taken to be whole.
type list struct {
	client wire.Client
	batch  *provider.Batch
	action string
	take   func(*row, *wallet.Tx)

	left     span.Range
	width    int64 // blocks in one request
	timeouts int
	size     int // the rows in the page before, which the explorer is thus known to give
	page     int // above 1 while a single block fills pages
}

func (e *explorer) list(b *provider.Batch, action string, take func(*row, *wallet.Tx)) *list {
	return &list{client: e.client, batch: b, action: action, take: take, left: b.Range, width: b.Range.Len(), page: 1}
}

func fetchRows(ctx context.Context, c wire.Client, action, address string, blocks span.Range, page, size int) ([]row, error) {
	return get[[]row](ctx, c, "account", action, url.Values{
		"address": {address}, "sort": {"asc"}, "page": {strconv.Itoa(page)}, "offset": {strconv.Itoa(size)},
		"startblock": {strconv.FormatInt(blocks.From, 10)}, "endblock": {strconv.FormatInt(blocks.To, 10)},
	})
}

func (l *list) next(ctx context.Context) (int64, error) {
	b, asked, size := l.batch, l.left.Head(l.width), pageSize
	if l.page > 1 {
		size = l.size
	}
	rows, err := fetchRows(ctx, l.client, l.action, b.Wallet, asked, l.page, size)
	if err != nil {
		return l.left.From - 1, l.narrow(asked, err)
	}
	l.timeouts = 0
	var last int64
	blocks := make([]int64, len(rows))
	for i := range rows {
		blocks[i] = b.Ascending(&last, rows[i].Block)
	}
	for i := range l.advance(asked, blocks) {
		// A genesis allocation is listed with a made-up hash.
		if r := &rows[i]; asked.Contains(blocks[i]) && !strings.HasPrefix(r.Hash, "GENESIS") {
			l.take(r, r.tx(b))
		}
	}
	return l.left.From - 1, nil
}

// advance moves on after a page whose rows are of the given blocks, and returns
// how many of those rows will not be listed again.
func (l *list) advance(asked span.Range, blocks []int64) int {
	n := len(blocks)
	switch {
	case n == 0, blocks[n-1] > asked.To, blocks[n-1] == asked.From && n < l.size:
		l.left.From = asked.To + 1
		l.width = min(2*l.width, span.MaxHeight)
		l.page = 1
	case blocks[n-1] > asked.From:
		l.left.From = blocks[n-1]
		l.page = 1
		l.size = n
		return slices.Index(blocks, l.left.From)
	default:
		l.page++
		l.size = n
	}
	return n
}

// narrow asks for fewer blocks if that may help, and else returns the error.
func (l *list) narrow(asked span.Range, err error) error {
	switch class := fleet.ClassOf(err); {
	case class == fleet.TooLarge && asked.Len() > 1:
		l.width = asked.Len() / 2
	case class == fleet.Timeout && asked.Len() > wideRange && l.timeouts < maxTimeouts:
		l.width = asked.Len() / 8
		l.timeouts++
	default:
		return err
	}
	return nil
}
