package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
)

// onRealNode races lava-indexer, and Basalt through each kind of endpoint, over the same heights
// of a node that is already running. blocks is 0 for all up to its tip.
func onRealNode(ctx context.Context, l *lab, blocks int64) error {
	node := l.real
	if node.rpc == "" {
		return errors.New("this scenario needs NODE_RPC=<the RPC URL of a running node>")
	}
	to, err := node.lastHeight(ctx, blocks)
	if err != nil {
		return err
	}
	byRPC := job{nodes: []string{node.rpc}, from: node.from, to: to}
	defer func() { l.nodePID = os.Getpid() }()
	l.nodePID = node.pid()
	if l.nodePID == 0 {
		fmt.Println("The node is no process of this machine, so its processor time is not shown.")
	}

	// This run warms the node's caches for all, and gives the rows that each must store.
	if err := l.reset(ctx); err != nil {
		return err
	}
	if _, err := l.runToEnd(ctx, l.ours(), byRPC); err != nil {
		return err
	}
	want, err := l.storedPayments(ctx)
	if err != nil {
		return err
	}

	ours := []*entrant{l.realEntrant(ctx, "basalt, rpc", l.ours(), byRPC, want)}
	others, err := node.otherEndpoints(l.dir, l.nodePID)
	if err != nil {
		return err
	}
	for _, e := range others {
		ours = append(ours, l.realEntrant(ctx, "basalt, "+e.kind, l.ours(), job{other: e.yaml(), from: node.from, to: to}, want))
	}
	if l.peer == "" {
		return l.race(ours...)
	}
	// Its default batch of 50 heavy blocks can outlast the node's write timeout, which flatters Basalt.
	peers := []*entrant{
		l.realEntrant(ctx, "lava-indexer", l.theirs(), byRPC, want),
		l.realEntrant(ctx, "lava-indexer, batches of 5", l.theirs("INDEXER_FETCH_BATCH_SIZE=5"), byRPC, want),
	}
	if err := l.race(append(ours, peers...)...); err != nil {
		return err
	}
	fmt.Printf("Every run stored the same %d payments. lava-indexer is timed only to its last commit.\n", want.rows)
	for _, e := range ours {
		fmt.Printf("  %s: %.1f times as fast as its defaults, and %.1f times as fast as its batches of 5\n",
			e.name, ratio(peers[0].wall(), e.wall()), ratio(peers[1].wall(), e.wall()))
	}
	return nil
}

// awaitIdleNode waits, for a minute at most, while the node is still at work on the requests of
// the run before: it renders them even after the program has gone.
func (l *lab) awaitIdleNode() {
	const look = 300 * time.Millisecond
	for range time.Minute / look {
		before := l.usage()
		time.Sleep(look)
		if l.usageSince(before).node < look/2 {
			return
		}
	}
}

func (l *lab) realEntrant(ctx context.Context, name string, prog program, j job, want payments) *entrant {
	checkedRun := func() (sample, error) {
		l.awaitIdleNode()
		before := l.usage()
		s, err := l.runToEnd(ctx, prog, j)
		s.around = l.usageSince(before)
		if err != nil {
			return s, err
		}
		got, err := l.storedPayments(ctx)
		if err == nil && (got.rows != want.rows || got.digest != want.digest) {
			err = fmt.Errorf("%s stored %d payments, which are not the %d that Basalt stored through RPC", name, got.rows, want.rows)
		}
		s.rows = got.rows
		return s, err
	}
	return &entrant{name: name, blocks: j.to - j.from + 1, run: func() (sample, error) {
		if prog.peer {
			return l.peerBackfill(ctx, want.names, checkedRun)
		}
		if err := l.reset(ctx); err != nil {
			return sample{}, err
		}
		return checkedRun()
	}}
}

// payments sums up a table of them.
type payments struct {
	rows   int64
	digest string
	names  names
}

// The digest has every column. event_idx counts from each height's first payment, since REST and
// gRPC do not show the events before a block's transactions.
const sumUpPayments = `SELECT count(*), coalesce(sum(hashtextextended(payment, 0)), 0)::text,
		array_agg(DISTINCT addr), array_agg(DISTINCT name)
	FROM (
		SELECT addr, name, concat(to_jsonb(r) - 'provider_id' - 'chain_id' - 'event_idx', addr, name,
			event_idx - min(event_idx) OVER (PARTITION BY block_height)) AS payment
		FROM app.relay_payments r JOIN app.providers p ON p.id = provider_id JOIN app.chains c ON c.id = chain_id
	) named`

func (l *lab) storedPayments(ctx context.Context) (p payments, err error) {
	err = l.inspect(ctx, func(conn *pgx.Conn) error {
		return conn.QueryRow(ctx, sumUpPayments).Scan(&p.rows, &p.digest, &p.names.providers, &p.names.specs)
	})
	return p, err
}
