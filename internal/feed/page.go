package feed

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// The size of a page bounds a reader's memory, and how long it holds a connection.
const (
	MaxMessages = 200
	pageBytes   = 2 << 20
	firstFetch  = 256
)

// Page is the next stretch of the feed.
type Page struct {
	Messages []Message
	// Next is the position to go on from. It is at least the last message's Seq.
	Next int64
	// Head is where the feed ended. The reader has caught up if Next is there.
	Head int64
	// Provisional is set where the database has no log yet, so that changes go unseen.
	Provisional bool
}

// pager fills a page inside one snapshot.
type pager struct {
	tx    pgx.Tx
	page  *Page
	limit int
	bytes int
}

func (p *pager) full() bool { return len(p.page.Messages) >= p.limit || p.bytes >= pageBytes }

func (p *pager) take(m Message) {
	// A reader that stopped inside a split height has had its first parts.
	if m.Seq > p.page.Next && !p.full() {
		p.page.Messages = append(p.page.Messages, m)
		p.page.Next = m.Seq
		p.bytes += len(m.Body)
	}
}

// readEntry adds the messages of what is left of an entry, until the page is full.
func (p *pager) readEntry(ctx context.Context, table readable.Table, entry changelog.Entry) error {
	c := newCutter(table, p.take)
	base := entry.Base
	for _, heights := range entry.Heights {
		done := max(p.page.Next-base, 0) / changelog.Stride
		left := span.Range{From: heights.From + done, To: heights.To}
		if !left.Empty() && !p.full() {
			c.begin(left.From, base+done*changelog.Stride)
			if err := p.readRange(ctx, table, c, left); err != nil {
				return fmt.Errorf("read heights %v of %s: %w", left, table.Name, err)
			}
		}
		base += heights.Len() * changelog.Stride
	}
	return nil
}

// readRange uses a cursor, since a range may hold a page many times over.
func (p *pager) readRange(ctx context.Context, table readable.Table, c *cutter, heights span.Range) error {
	// Where statistics are stale, the planner would sort the whole range for each page.
	_, err := p.tx.Exec(ctx, fmt.Sprintf(`SET LOCAL enable_sort = off; CLOSE ALL;
		DECLARE feed NO SCROLL CURSOR FOR %s WHERE t.block_height BETWEEN %d AND %d ORDER BY %s`,
		table.SelectRaw(), heights.From, heights.To, table.Order()))
	if err != nil {
		return err
	}
	for want := firstFetch; !p.full(); {
		// A prepared FETCH would keep the columns of the first table that it met.
		rows, _ := p.tx.Query(ctx, fmt.Sprintf("FETCH %d FROM feed", want), pgx.QueryExecModeDescribeExec, readable.Binary)
		var count, size int
		for !p.full() && rows.Next() {
			size += c.add(rows.RawValues())
			count++
		}
		rows.Close()
		if rows.Err() != nil || p.full() {
			return rows.Err()
		}
		if count < want {
			c.end(heights.To)
			return nil
		}
		want = 1 + count*(MaxRowBytes/2)/size
	}
	return nil
}
