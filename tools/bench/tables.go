package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// The LCD is paged as fast as it goes: its largest pages, several at once.
const lcdPage, lcdWorkers = 100, 4

// chainTables fills the chain tables from a real node through each kind of endpoint, beside Juno
// and a reader that only pages the same transactions out of its LCD. blocks is 0 for all up to its tip.
func chainTables(ctx context.Context, l *lab, blocks int64) error {
	node := l.real
	if node.rpc == "" || node.grpc == "" || node.rest == "" {
		return errors.New("this scenario needs NODE_RPC, NODE_GRPC and NODE_REST, the URLs of one running node")
	}
	to, err := node.lastHeight(ctx, blocks)
	if err != nil {
		return err
	}
	defer func() { l.nodePID = os.Getpid() }()
	l.nodePID = node.pid()
	others, err := node.otherEndpoints(l.dir, l.nodePID)
	if err != nil {
		return err
	}
	prog := l.ours()
	prog.env = append(prog.env, "BASALT_CHAIN_TABLES=blocks,transactions", "INDEXER_HANDLERS=chain_blocks,chain_transactions,chain_messages,chain_addresses")
	byGRPC := endpoint{"grpc", "url", node.grpc}

	// A first run of one height has the types learned, as they are once for a database.
	fill := func(e endpoint) (s sample, stored chainRows, err error) {
		if err := l.reset(ctx); err != nil {
			return s, stored, err
		}
		if _, err := l.runToEnd(ctx, prog, job{other: byGRPC.yaml(), from: node.from, to: node.from}); err != nil {
			return s, stored, err
		}
		l.awaitIdleNode()
		before := l.usage()
		s, err = l.runToEnd(ctx, prog, job{other: e.yaml(), from: node.from, to: to})
		if err != nil {
			return s, stored, err
		}
		s.around = l.usageSince(before)
		stored, err = l.storedChain(ctx)
		s.rows = stored.txs
		return s, stored, err
	}
	_, want, err := fill(byGRPC) // which also warms the node's caches
	if err != nil {
		return err
	}
	entrants := []*entrant{{name: "paging the LCD", blocks: to - node.from + 1, run: func() (sample, error) { return l.pageLCD(ctx, want) }}}
	if l.juno != "" {
		entrants = append(entrants, &entrant{name: "Juno", blocks: to - node.from + 1, run: func() (sample, error) { return l.runJuno(ctx, to, want) }})
	}
	peers := entrants
	for _, e := range append([]endpoint{{"rpc", "url", node.rpc}}, others...) {
		entrants = append(entrants, &entrant{name: "basalt, " + e.kind, blocks: to - node.from + 1, run: func() (sample, error) {
			s, got, err := fill(e)
			if err == nil && got.digest != want.digest {
				err = fmt.Errorf("the rows from %s are not those from gRPC", e.kind)
			}
			return s, err
		}})
	}
	if err := l.race(entrants...); err != nil {
		return err
	}
	fmt.Printf("Every run stored the same %d transactions, with %d MiB of bodies and %d messages undecoded. The LCD's pages are thrown away.\n",
		want.txs, want.bodyBytes/mib, want.undecoded)
	for _, e := range entrants {
		fmt.Printf("  %s: %.0f transactions a second", e.name, float64(want.txs)/e.wall().Seconds())
		for _, peer := range peers {
			fmt.Printf("; %.1f times %s", ratio(peer.wall(), e.wall()), peer.name)
		}
		fmt.Println()
	}
	return nil
}

// chainRows sums up the chain tables.
type chainRows struct {
	txs, messages        int64
	bodyBytes, undecoded int64
	digest               string
	heights, counts      []int64 // of the blocks with transactions
}

const sumUpChain = `SELECT (SELECT count(*) FROM app.chain_transactions), (SELECT count(*) FROM app.chain_messages),
	(SELECT coalesce(sum(length(body::text)), 0) FROM app.chain_messages), (SELECT count(undecoded) FROM app.chain_messages),
	concat_ws(' ', (SELECT sum(hashtextextended(t::text, 0)) FROM app.chain_transactions t), (SELECT sum(hashtextextended(m::text, 0)) FROM app.chain_messages m),
		(SELECT sum(hashtextextended(a::text, 0)) FROM app.chain_addresses a), (SELECT sum(hashtextextended(b::text, 0)) FROM app.chain_blocks_readable b)),
	array_agg(block_height), array_agg(tx_count) FROM app.chain_blocks WHERE tx_count > 0`

func (l *lab) storedChain(ctx context.Context) (c chainRows, err error) {
	err = l.inspect(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, sumUpChain).Scan(&c.txs, &c.messages, &c.bodyBytes, &c.undecoded, &c.digest, &c.heights, &c.counts)
	})
	return c, err
}

// pageLCD is told which heights have transactions, and neither parses nor stores what it reads.
func (l *lab) pageLCD(ctx context.Context, chain chainRows) (sample, error) {
	l.awaitIdleNode()
	before, began := l.usage(), time.Now()
	pages, ctx := errgroup.WithContext(ctx)
	pages.SetLimit(lcdWorkers)
	for i, height := range chain.heights {
		for page := int64(0); page*lcdPage < chain.counts[i]; page++ {
			url := fmt.Sprintf("%s/cosmos/tx/v1beta1/txs?events=tx.height=%d&query=tx.height=%[2]d&limit=%d&page=%d", l.real.rest, height, lcdPage, page+1)
			pages.Go(func() error { return fetch(ctx, http.DefaultClient, http.MethodGet, url, "", io.Discard) })
		}
	}
	err := pages.Wait()
	return sample{wall: time.Since(began), around: l.usageSince(before), rows: chain.txs}, err
}
