package coverage

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// claimHeights is the size of the stretches that processes share out. All must agree on it.
	claimHeights = 100
	claimTimeout = 5 * time.Second
	// A smaller pool cannot spare the connection that holds the locks.
	minClaimsPool = 3
)

// Claims tells other processes which heights this one is fetching, through advisory locks on a
// connection of its own. The server frees them when the process dies. They only save effort:
// the commit decides, so any trouble here counts as a claim won.
type Claims struct {
	db  *pg.DB
	run RunID

	mu    sync.Mutex
	conn  *pgxpool.Conn
	users map[int64]int // how many jobs use each claimed stretch
}

// NewClaims returns the claims of a run, and takes the lock that shows the run to be alive.
func NewClaims(ctx context.Context, db *pg.DB, run RunID) *Claims {
	c := &Claims{db: db, run: run, users: map[int64]int{}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.use(ctx, func(context.Context, *pgxpool.Conn) error { return nil })
	return c
}

// Claim is a hold on some heights.
type Claim struct {
	Won       span.Set
	stretches []int64
}

// Take claims what it can of heights. It also returns the handlers' standing there, read after
// the claim, since another process may have just finished with them; that is nil if unknown.
func (c *Claims) Take(ctx context.Context, heights span.Range, handlers []string) (claim Claim, now map[string]Standing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var fresh []int64
	for stretch := (heights.From - 1) / claimHeights; stretch*claimHeights < heights.To; stretch++ {
		if c.users[stretch] == 0 {
			fresh = append(fresh, stretch)
		}
	}
	lost := map[int64]bool{}
	c.use(ctx, func(ctx context.Context, conn *pgxpool.Conn) error {
		if len(fresh) > 0 {
			rows, _ := conn.Query(ctx, "SELECT s FROM unnest($2::bigint[]) s WHERE NOT pg_try_advisory_lock($1, (s % 2147483647)::int)",
				c.db.LockKey("claim"), fresh)
			var stretch int64
			_, err := pgx.ForEachRow(rows, []any{&stretch}, func() error {
				lost[stretch] = true
				return nil
			})
			if err != nil {
				return err
			}
		}
		standings, err := Standings(ctx, conn, handlers, heights)
		if err == nil {
			now = standings
		}
		return err
	})
	for stretch := (heights.From - 1) / claimHeights; stretch*claimHeights < heights.To; stretch++ {
		if !lost[stretch] {
			c.users[stretch]++
			claim.stretches = append(claim.stretches, stretch)
			claim.Won = claim.Won.Add(heights.Intersect(span.Range{From: stretch*claimHeights + 1, To: (stretch + 1) * claimHeights}))
		}
	}
	return claim, now
}

// Release gives claims up.
func (c *Claims) Release(ctx context.Context, claims ...Claim) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var idle []int64
	for _, claim := range claims {
		for _, stretch := range claim.stretches {
			c.users[stretch]--
			if c.users[stretch] == 0 {
				delete(c.users, stretch)
				idle = append(idle, stretch)
			}
		}
	}
	if len(idle) > 0 && c.conn != nil {
		c.use(ctx, func(ctx context.Context, conn *pgxpool.Conn) error {
			_, err := conn.Exec(ctx, "SELECT pg_advisory_unlock($1, (s % 2147483647)::int) FROM unnest($2::bigint[]) s", c.db.LockKey("claim"), idle)
			return err
		})
	}
}

// Close frees every lock.
func (c *Claims) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.disconnect()
}

// use calls run with the connection, which it opens if need be and drops after an error.
func (c *Claims) use(ctx context.Context, run func(context.Context, *pgxpool.Conn) error) {
	if c.db.PoolSize() < minClaimsPool {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	var err error
	if c.conn == nil {
		c.conn, err = c.db.Pool.Acquire(ctx)
		if err != nil {
			return
		}
		// Planning the read of a standing costs ten times as much as running it, so one plan is kept.
		// Since it may be made while the tables are empty, it must go by their indexes.
		_, err = c.conn.Exec(ctx, `SELECT pg_try_advisory_lock($1, $2), set_config('plan_cache_mode', 'force_generic_plan', false),
			set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false)`, c.db.LockKey("run"), int32(c.run))
	}
	if err == nil {
		err = run(ctx, c.conn)
	}
	if err != nil {
		c.disconnect()
	}
}

func (c *Claims) disconnect() {
	if c.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.conn.Conn().Close(ctx) // the pool would keep the session, and its locks with it
	c.conn.Release()
	c.conn = nil
}
