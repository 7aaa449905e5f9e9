package demo

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const beat = 200 * time.Millisecond

// Play is the world around a running Basalt, until ctx ends: the chain grows,
// an operator adds wallets, and nodes mend the heights that they had lost.
// What fails because Basalt is still starting is tried again at the next beat.
func (s *Stage) Play(ctx context.Context, basalt monitor.Monitor) {
	var wallets []monitor.WalletKey
	if !s.opts.Sprint {
		go s.chain.Grow(ctx)
		wallets = walletsOf(s.markets)
	}
	conn, err := pgx.Connect(ctx, s.database.URL)
	if err != nil {
		return // Basalt will report the same
	}
	defer conn.Close(context.WithoutCancel(ctx))

	for mishaps := s.mishaps; len(wallets)+len(mishaps) > 0; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(beat):
		}
		wallets = slices.DeleteFunc(wallets, func(key monitor.WalletKey) bool {
			_, err := basalt.Do(ctx, monitor.Command{Op: monitor.AddWallet, Wallet: key})
			return err == nil
		})
		rows, _ := conn.Query(ctx, `SELECT height FROM app.indexer_failures`)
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
