package demo

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	beat         = 200 * time.Millisecond
	firstWallets = 9 // added at once
	walletEvery  = 4 * time.Second
)

// Play is the world around a running Basalt, until ctx ends: the chain grows,
// an operator adds wallets, and nodes mend the heights that they had lost.
// What fails because Basalt is still starting is tried again at the next beat.
func (s *Stage) Play(ctx context.Context, basalt monitor.Monitor) {
	if !s.opts.Sprint {
		go s.chain.Grow(ctx)
		go s.addWallets(ctx, basalt)
	}
	s.mendMishaps(ctx)
}

func (s *Stage) addWallets(ctx context.Context, basalt monitor.Monitor) {
	for i, entry := range walletsOf(s.markets) {
		if i >= firstWallets && sleep.For(ctx, walletEvery) != nil {
			return
		}
		for {
			_, err := basalt.Do(ctx, monitor.Command{Op: monitor.AddWallet, Wallets: []monitor.WalletEntry{entry}})
			if err == nil || sleep.For(ctx, beat) != nil {
				break
			}
		}
	}
}

func (s *Stage) mendMishaps(ctx context.Context) {
	pool, err := pgxpool.New(ctx, s.database.URL) // it outlives a restart of the server
	if err != nil {
		return // Basalt will report the same
	}
	defer pool.Close()
	for mishaps := s.mishaps; len(mishaps) > 0 && sleep.For(ctx, beat) == nil; {
		rows, _ := pool.Query(ctx, `SELECT height FROM app.indexer_failures`)
		dead, _ := pgx.CollectRows(rows, pgx.RowTo[int64])
		mishaps = slices.DeleteFunc(mishaps, func(m mishap) bool {
			if !slices.Contains(dead, m.height) {
				return false
			}
			for _, lift := range m.lifts {
				lift()
			}
			return true
		})
	}
}
