package source

import (
	"context"
	"runtime"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

type aheadKey struct{}

// Ahead implements Source. Its fetches go first at every endpoint. Meanwhile other fetches stop
// reading their replies, which leaves the processors to this one and to the database. The nodes
// go on rendering.
func (p *Pool) Ahead(ctx context.Context, until time.Time) (ahead context.Context, done func()) {
	way, done := context.WithDeadline(ctx, until)
	passed := way.Done()
	p.rightOfWay.Store(&passed)
	return fleet.Urgent(context.WithValue(ctx, aheadKey{}, true)), done
}

func isAhead(ctx context.Context) bool { return ctx.Value(aheadKey{}) != nil }

// giveWay returns once no fetch that is ahead has the right of way.
func (p *Pool) giveWay() {
	if passed := p.rightOfWay.Load(); passed != nil {
		<-*passed
	}
	// A fast node never lets a fetcher block, and the keyboard would wait behind it.
	runtime.Gosched()
}
