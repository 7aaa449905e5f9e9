package pg

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"
)

const (
	// Readers together get one in readersPart of the pool's connections, and at least one.
	readersPart = 4
	// A smaller pool would have one connection left for everything but the tip and the claims.
	minPoolForTip = 4
)

type (
	roleKey struct{}
	role    int
)

const (
	reader role = iota + 1
	tip
)

// AsReader marks the calls made for someone who is looking on. However many there are, they queue
// for a share of the pool.
func AsReader(ctx context.Context) context.Context { return context.WithValue(ctx, roleKey{}, reader) }

// AsTip marks the calls that may use the connection that ReserveForTip keeps.
func AsTip(ctx context.Context) context.Context { return context.WithValue(ctx, roleKey{}, tip) }

// ReserveForTip keeps one connection from all other work until release is called.
// It does nothing in a pool that cannot spare one.
func (db *DB) ReserveForTip(ctx context.Context) (release func()) {
	if db.PoolSize() < minPoolForTip {
		return func() {}
	}
	return db.shares.take(ctx, db.shares.unreserved)
}

// shares admits calls to the pool by their role. As the pool's tracer it sees every connection
// taken and given back, whoever holds the pool.
type shares struct {
	readers, unreserved *semaphore.Weighted

	mu   sync.Mutex
	lent map[*pgx.Conn]func() // gives back the places that a connection took
}

type placesKey struct{}

func newShares(poolSize int64) *shares {
	return &shares{
		readers:    semaphore.NewWeighted(max(1, poolSize/readersPart)),
		unreserved: semaphore.NewWeighted(poolSize),
		lent:       map[*pgx.Conn]func(){},
	}
}

// take waits for a place in each share in turn, or for ctx to end.
func (*shares) take(ctx context.Context, wanted ...*semaphore.Weighted) (giveBack func()) {
	var taken []*semaphore.Weighted
	for _, share := range wanted {
		if err := share.Acquire(ctx, 1); err == nil {
			taken = append(taken, share)
		}
	}
	return func() {
		for _, share := range taken {
			share.Release(1)
		}
	}
}

// TraceAcquireStart waits for the call's turn. If ctx ends first, the pool refuses the call.
func (s *shares) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	var wanted []*semaphore.Weighted
	switch ctx.Value(roleKey{}) {
	case tip:
	case reader:
		wanted = append(wanted, s.readers, s.unreserved)
	default:
		wanted = append(wanted, s.unreserved)
	}
	return context.WithValue(ctx, placesKey{}, s.take(ctx, wanted...))
}

func (s *shares) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, data pgxpool.TraceAcquireEndData) {
	giveBack := ctx.Value(placesKey{}).(func())
	if data.Err != nil {
		giveBack()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lent[data.Conn] = giveBack
}

func (s *shares) TraceRelease(_ *pgxpool.Pool, data pgxpool.TraceReleaseData) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lent[data.Conn]()
	delete(s.lent, data.Conn)
}

// The driver takes only a tracer that also traces queries.

func (*shares) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (*shares) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
