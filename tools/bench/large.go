package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// readerQueries are what dashboards ask.
var readerQueries = [][2]string{
	{"coverage", `SELECT handler, range_agg(int8range(from_height, to_height, '[]'))::text FROM app.indexer_ranges GROUP BY 1`},
	{"rollup: rows of the last 7 days", `SELECT date, chain_id, provider, cu, relays FROM app.mv_relay_daily WHERE date > current_date - 7 ORDER BY date`},
	{"rollup: daily totals, 30 days", `SELECT date, sum(cu), sum(relays) FROM app.mv_relay_daily WHERE date > current_date - 30 GROUP BY 1 ORDER BY 1`},
	{"rollup: totals by chain, all time", `SELECT chain_id, sum(cu), sum(relays) FROM app.mv_relay_daily GROUP BY 1`},
	{"rollup: one provider, all time", `SELECT * FROM app.mv_relay_daily WHERE provider = (SELECT min(addr) FROM app.providers)`},
}

// large lets Basalt fill a table with a million dense blocks, 50 million rows, and then measures it there.
func large(ctx context.Context, l *lab, blocks int64) error {
	stretch, runs := min(blocks, 12_000), int64(l.runs)
	c := newCourse(sim.Dense, blocks+runs*(stretch+1), sim.NodeOptions{})
	defer c.node.Close()
	empty := l.entrant(ctx, l.ours(), c, stretch)
	empty.name = "empty table"
	if err := l.race(empty); err != nil {
		return err
	}

	if err := l.reset(ctx); err != nil {
		return err
	}
	// Each run asks for the chain from its start, and finds some new heights at the end.
	var end int64
	extend := func(name string, by int64) *entrant {
		return &entrant{name: name, blocks: by, run: func() (sample, error) {
			if _, err := l.admin.Exec(ctx, "CHECKPOINT"); err != nil {
				return sample{}, err
			}
			end += by
			s, err := l.index(ctx, l.ours(), c, 1, end)
			s.rows, _ = totals(c.chain, end-by+1, end)
			return s, err
		}}
	}
	fill, err := extend("", blocks).run()
	if err != nil {
		return err
	}
	fmt.Printf("Filled with %d rows in %s (%.0f blocks/s), in %d MiB.\n", fill.rows, seconds(fill.wall), float64(blocks)/fill.wall.Seconds(), fill.peak/mib)
	full, startUp := extend("full table", stretch), extend("start, one block, exit", 1)
	if err := l.race(full, startUp); err != nil {
		return err
	}
	fmt.Printf("The full table takes writes at %.0f %% of an empty one's rate.\n", 100*ratio(empty.wall(), full.wall()))

	return l.inspect(ctx, func(conn *pgx.Conn) error {
		if err := checkTotals(ctx, conn, c.chain); err != nil {
			return err
		}
		return l.timeReaders(ctx, conn, c)
	})
}

func totals(chain *sim.Chain, from, to int64) (rows, cu int64) {
	for height := from; height <= to; height++ {
		for _, p := range chain.Payments(height) {
			rows, cu = rows+1, cu+p.CU
		}
	}
	return rows, cu
}

// checkTotals stands in for the comparison of every row, which would take longer than the fill.
func checkTotals(ctx context.Context, conn *pgx.Conn, chain *sim.Chain) error {
	var rows, cu, rolledUp int64
	err := conn.QueryRow(ctx, `SELECT count(*), sum(cu), (SELECT sum(cu) FROM app.mv_relay_daily) FROM app.relay_payments`).Scan(&rows, &cu, &rolledUp)
	if wantRows, wantCU := totals(chain, 1, chain.Tip()); err == nil && (rows != wantRows || cu != wantCU || rolledUp != wantCU) {
		return fmt.Errorf("stored %d rows, %d CU and a rollup of %d CU; want %d rows and %d CU", rows, cu, rolledUp, wantRows, wantCU)
	}
	return err
}

func (l *lab) timeReaders(ctx context.Context, conn *pgx.Conn, c course) (err error) {
	p, err := l.start(ctx, l.ours(), c.job(1, 0))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.stop()) }()
	web, err := p.webURL()
	if err != nil {
		return err
	}
	lines := []string{"\tmedian of 20\tslowest"}
	measure := func(name string, ask func() error) {
		var times []time.Duration
		for range 20 {
			started := time.Now()
			err = errors.Join(err, ask())
			times = append(times, time.Since(started))
		}
		lines = append(lines, name+"\t"+millis(percentile(times, 50))+"\t"+millis(percentile(times, 100)))
	}
	measure("GET /api/status", func() error { return fetch(ctx, http.DefaultClient, http.MethodGet, web+"/api/status", "", io.Discard) })
	for _, query := range readerQueries {
		measure(query[0], func() error {
			_, err := conn.Exec(ctx, query[1])
			return err
		})
	}
	table(lines...)
	return err
}
