package cosmos

import (
	"context"
	"io"
	"runtime"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

type aheadKey struct{}

// Ahead returns a context whose fetches go first at every endpoint. Until done is called, but
// no later than until, other fetches also stop reading their replies, which leaves the
// processors to this one and to the database. The nodes go on rendering meanwhile.
func (c *Client) Ahead(ctx context.Context, until time.Time) (_ context.Context, done func()) {
	way, done := context.WithDeadline(ctx, until)
	passed := way.Done()
	c.rightOfWay.Store(&passed)
	return fleet.Urgent(context.WithValue(ctx, aheadKey{}, true)), done
}

// politeReader is a reply's body. It gives way to others, and times its waits.
type politeReader struct {
	source io.Reader
	client *Client // nil for a fetch that is ahead
	waited time.Duration
}

func (c *Client) newReader(ctx context.Context, body io.Reader) *politeReader {
	if ctx.Value(aheadKey{}) != nil {
		c = nil
	}
	return &politeReader{source: body, client: c}
}

func (r *politeReader) Read(p []byte) (int, error) {
	began := time.Now()
	if r.client != nil {
		if passed := r.client.rightOfWay.Load(); passed != nil {
			<-*passed
		}
		// A fast node never lets a fetcher block, and the keyboard would wait behind it.
		runtime.Gosched()
	}
	n, err := r.source.Read(p)
	r.waited += time.Since(began)
	return n, err
}
