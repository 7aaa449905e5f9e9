// Package wallettest runs the wallet pipeline on a real database and a scripted chain, for tests of
// what happens between the two. Providers' dialects are walletsim's business.
package wallettest

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/notify"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// Rig is one process. Its pool has a single connection, the fewest that must work.
type Rig struct {
	*service.Service
	Chain *Chain
	t     *testing.T
	url   string
}

// New returns a rig that has not been started, on a new database. Its pauses are short.
func New(t *testing.T, configure ...func(*config.Wallets)) *Rig {
	t.Helper()
	chain := &Chain{Tip: Tip, Quality: wallet.Exact, Price: func(_ string, block int64) int64 { return block }}
	return (&Rig{Chain: chain, t: t, url: pgtest.URL(t)}).Another(configure...)
}

// Another returns another process on the same database and chain.
func (r *Rig) Another(configure ...func(*config.Wallets)) *Rig {
	r.t.Helper()
	cfg := config.Default().Wallets
	cfg.EVM.Continuation, cfg.Solana.Continuation, cfg.RetryDelay, cfg.JobAttempts = 0, 0, time.Millisecond, 2
	for _, change := range configure {
		change(&cfg)
	}
	db, err := pg.Open(r.t.Context(), pg.Options{URL: r.url, PoolSize: 1})
	r.Must(err)
	r.t.Cleanup(db.Close)
	client, err := jobs.New(db, jobs.Options{})
	r.Must(err)
	notify.HandleDismissals(client)
	sources := service.Sources{History: r.Chain, Balances: r.Chain, Prices: r.Chain}
	opened, err := service.Open(r.t.Context(), &cfg, sources, db, client, slog.New(slog.DiscardHandler))
	r.Must(err)
	return &Rig{Service: opened, Chain: r.Chain, t: r.t, url: r.url}
}

// Run works jobs until stop is called or the test ends.
func (r *Rig) Run() (stop func()) {
	r.t.Helper()
	var sinks sink.Set
	r.Must(sinks.Configure(r.Config.Sinks()))
	r.t.Cleanup(sinks.Close)
	r.Must(r.Start(r.t.Context(), &sinks))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := r.Jobs.Run(ctx); err != nil {
			r.t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	r.t.Cleanup(stop)
	return stop
}

// Must fails the test on an error.
func (r *Rig) Must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// DeadJobs returns the ids of all the dead jobs.
func (r *Rig) DeadJobs() (ids []int64) {
	dead, err := r.Jobs.ListDead(r.t.Context())
	r.Must(err)
	for _, job := range dead {
		ids = append(ids, job.ID)
	}
	return ids
}

// Track adds wallets with the first window.
func (r *Rig) Track(keys ...store.Key) {
	r.t.Helper()
	for _, key := range keys {
		_, err := r.Add(r.t.Context(), []syncer.Addition{{Key: key}})
		r.Must(err)
	}
}

// Refresh resyncs a wallet and waits for that.
func (r *Rig) Refresh(key store.Key) {
	r.t.Helper()
	r.Must(r.Resync(r.t.Context(), key))
	r.Settle()
}

// Exec runs statements.
func (r *Rig) Exec(sql string, args ...any) {
	r.t.Helper()
	_, err := r.Store.Pool.Exec(r.t.Context(), sql, args...)
	r.Must(err)
}

// Query returns a query's rows as text, such as "(1,a) (2,)".
func (r *Rig) Query(sql string, args ...any) string {
	r.t.Helper()
	rows, _ := r.Store.Pool.Query(r.t.Context(), `SELECT q::text FROM (`+sql+`) q`, args...)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	r.Must(err)
	return strings.Join(lines, " ")
}

// Expect fails the test unless a query gives want.
func (r *Rig) Expect(sql, want string) {
	r.t.Helper()
	if got := r.Query(sql); got != want {
		r.t.Fatalf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// Await waits until a query gives want.
func (r *Rig) Await(sql, want string) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); r.Query(sql) != want; time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Log("jobs:", r.Query(`SELECT kind, state, errors FROM river_job WHERE state <> 'completed'`))
			r.Expect(sql, want)
		}
	}
}

// Settle waits until no job is running or due within a minute.
func (r *Rig) Settle() {
	r.t.Helper()
	r.Await(`SELECT kind FROM river_job WHERE finalized_at IS NULL AND scheduled_at < now() + interval '1 minute'`, "")
}

// Derived is every derived row, as text.
func (r *Rig) Derived() string {
	r.t.Helper()
	return r.Query(`SELECT * FROM (
		SELECT t::text FROM signals.signals t UNION ALL SELECT t::text FROM signals.signal_actions t
		UNION ALL SELECT t::text FROM signals.token_lots t UNION ALL SELECT t::text FROM signals.performance t
		UNION ALL SELECT (wallet, action_count, tx_count)::text FROM signals.wallets) all_rows ORDER BY 1`)
}

// Rebuild rebuilds every wallet.
func (r *Rig) Rebuild() {
	r.t.Helper()
	keys, err := r.Store.Holders(r.t.Context())
	r.Must(err)
	_, err = r.Store.RebuildAll(r.t.Context(), keys, func(store.Rebuilt) {})
	r.Must(err)
}

// ExpectRebuilt fails the test unless the derived rows are those that a rebuild from nothing gives.
func (r *Rig) ExpectRebuilt() {
	r.t.Helper()
	before := r.Derived()
	r.Exec(`DELETE FROM signals.signals; DELETE FROM signals.signal_actions; DELETE FROM signals.token_lots; DELETE FROM signals.performance`)
	r.Rebuild()
	if after := r.Derived(); after != before {
		r.t.Fatalf("the derived rows were\n%.3000s\nand a rebuild gives\n%.3000s", before, after)
	}
}
