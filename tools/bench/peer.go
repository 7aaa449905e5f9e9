package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
)

const peerTries = 8

// theirs is lava-indexer. It refuses a socket's folder as its host, but with none its driver reads PGHOST.
func (l *lab) theirs(settings ...string) program {
	return program{name: "lava-indexer", path: l.peer, env: append(settings, "PGHOST="+l.admin.Config().Host), peer: true}
}

// names are the providers and the specs that a chain's payments name.
type names struct{ providers, specs []string }

func namesOf(chain *sim.Chain, blocks int64) names {
	providers, specs := map[string]bool{}, map[string]bool{}
	for height := range blocks {
		for _, p := range chain.Payments(height + 1) {
			providers[p.Provider] = true
			specs[p.Spec] = true
		}
	}
	return names{slices.Collect(maps.Keys(providers)), slices.Collect(maps.Keys(specs))}
}

// fillDictionaries spares lava-indexer its cold start. With many new providers
// at once its writers deadlock, and it may then refuse every batch for good.
func (l *lab) fillDictionaries(ctx context.Context, known names) error {
	var batch pgx.Batch
	batch.Queue(`CREATE SCHEMA app`)
	batch.Queue(`CREATE TABLE app.providers (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY, addr text NOT NULL UNIQUE)`)
	batch.Queue(`CREATE TABLE app.chains (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY, name text NOT NULL UNIQUE)`)
	return l.inspect(ctx, func(conn *pgx.Conn) error {
		if err := conn.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, `WITH p AS (INSERT INTO app.providers (addr) SELECT unnest($1::text[]))
			INSERT INTO app.chains (name) SELECT unnest($2::text[])`, known.providers, known.specs)
		return err
	})
}

// errPeerStalled follows a race in lava-indexer: its compactor drops a range whose
// rows are stored, and every later try at those heights hits the primary key.
var errPeerStalled = errors.New("lava-indexer lost a committed range and cannot finish")

// peerBackfill runs lava-indexer on an empty database. A run that stalls does not count.
func (l *lab) peerBackfill(ctx context.Context, known names, run func() (sample, error)) (s sample, err error) {
	for range peerTries {
		if err := errors.Join(l.reset(ctx), l.fillDictionaries(ctx, known)); err != nil {
			return s, err
		}
		s, err = run()
		if !errors.Is(err, errPeerStalled) {
			break
		}
		fmt.Printf("  %v; that run does not count.\n", err)
	}
	return s, err
}

// stuck finds rows at a height that no range covers, among those that have failed.
const stuck = `SELECT EXISTS (SELECT FROM app.indexer_failures f
	WHERE NOT EXISTS (SELECT FROM app.indexer_ranges WHERE f.height BETWEEN from_height AND to_height)
	AND EXISTS (SELECT FROM app.relay_payments WHERE block_height = f.height))`

// killWhenCovered stops the clock at lava-indexer's last commit. It goes on to
// fetch many heights a second time, and counting that would flatter the ratio.
func (l *lab) killWhenCovered(ctx context.Context, p *process, from, to int64) error {
	defer p.kill()
	return l.inspect(ctx, func(conn *pgx.Conn) error {
		polls := 0
		return p.until("the last commit", 20*time.Millisecond, func() (bool, error) {
			// These fail until the program has made its tables.
			var covered, stalled bool
			_ = conn.QueryRow(ctx, isCovered, from, to).Scan(&covered)
			polls++
			if polls%100 == 0 && conn.QueryRow(ctx, stuck).Scan(&stalled) == nil && stalled {
				return false, errPeerStalled
			}
			return covered, nil
		})
	})
}
