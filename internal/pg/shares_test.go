package pg_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func TestReadersGetAShareAndTheTipAConnection(t *testing.T) {
	address := pgtest.URL(t)
	for _, want := range []struct{ size, readers, others, tip int }{
		{1, 1, 0, 0}, {2, 1, 1, 0}, {3, 1, 2, 0}, {4, 1, 2, 1}, {8, 2, 5, 1},
	} {
		t.Run(fmt.Sprint(want.size), func(t *testing.T) {
			db := open(t, pg.Options{URL: address, PoolSize: want.size})
			defer db.ReserveForTip(t.Context())()
			var held []*pgxpool.Conn
			takeAll := func(ctx context.Context, who string, count int) {
				for range count {
					conn, err := db.Pool.Acquire(ctx)
					must(t, err)
					held = append(held, conn)
				}
				brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
				defer cancel()
				if _, err := db.Pool.Acquire(brief); err == nil {
					t.Fatalf("%s got more than %d connections", who, count)
				}
			}
			for range 2 { // the second round shows that every place was given back
				takeAll(pg.AsReader(patient(t)), "readers", want.readers)
				takeAll(patient(t), "other work", want.others)
				takeAll(pg.AsTip(patient(t)), "the tip", want.tip)
				for _, conn := range held {
					conn.Release()
				}
				held = nil
			}
		})
	}
}
