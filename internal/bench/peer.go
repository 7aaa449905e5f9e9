package main

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// theirs is lava-indexer. It refuses a socket's folder as its host, but with none its driver reads PGHOST.
func (l *lab) theirs(settings ...string) program {
	return program{name: "lava-indexer", path: l.peer, env: append(settings, "PGHOST="+l.admin.Config().Host), peer: true}
}

// fillDictionaries spares lava-indexer its cold start. With many new providers
// at once its writers deadlock, and it may then refuse every batch for good.
func (l *lab) fillDictionaries(ctx context.Context, chain *sim.Chain, blocks int64) error {
	providers, specs := map[string]bool{}, map[string]bool{}
	for height := range blocks {
		for _, p := range chain.Payments(height + 1) {
			providers[p.Provider], specs[p.Spec] = true, true
		}
	}
	var batch pgx.Batch
	batch.Queue(`CREATE SCHEMA app`)
	batch.Queue(`CREATE TABLE app.providers (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY, addr text NOT NULL UNIQUE)`)
	batch.Queue(`CREATE TABLE app.chains (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY, name text NOT NULL UNIQUE)`)
	return l.inspect(ctx, func(conn *pgx.Conn) error {
		if err := conn.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, `WITH p AS (INSERT INTO app.providers (addr) SELECT unnest($1::text[]))
			INSERT INTO app.chains (name) SELECT unnest($2::text[])`, slices.Collect(maps.Keys(providers)), slices.Collect(maps.Keys(specs)))
		return err
	})
}

// killWhenCovered stops the clock at lava-indexer's last commit. It goes on to
// fetch many heights a second time, and counting that would flatter the ratio.
func (l *lab) killWhenCovered(ctx context.Context, p *process, from, to int64) error {
	defer func() {
		_ = p.cmd.Process.Kill()
		<-p.done
	}()
	return l.inspect(ctx, func(conn *pgx.Conn) error {
		return p.until("the last commit", 20*time.Millisecond, func() (covered bool, _ error) {
			// This fails until the program has made its tables.
			_ = conn.QueryRow(ctx, isCovered, from, to).Scan(&covered)
			return covered, nil
		})
	})
}
