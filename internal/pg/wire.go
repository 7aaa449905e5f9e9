package pg

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// errSilent ends a call whose connection has stopped carrying anything. The call may or may not
// have taken effect.
var errSilent = errors.New("the connection to PostgreSQL went silent and was given up")

// writeStep is how much is written at once, so that a large write on a slow link shows progress.
const writeStep = 128 << 10

// wire is a connection's socket. It knows for how long a call has waited on it.
type wire struct {
	net.Conn
	onClose func(*wire)

	mu      sync.Mutex
	waiting int       // reads and writes under way
	movedAt time.Time // when one last began or ended
	broken  bool      // one has failed, so the server may not know that the connection is over
	dropped bool
}

// wireOf finds the wire under a connection's TLS.
func wireOf(conn io.Writer) *wire {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return conn.(*wire)
}

// wait runs one read or write.
func (w *wire) wait(transfer func([]byte) (int, error), data []byte) (int, error) {
	w.mu.Lock()
	w.waiting++
	w.movedAt = time.Now()
	w.mu.Unlock()

	n, err := transfer(data)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting--
	w.movedAt = time.Now()
	w.broken = w.broken || err != nil
	if err != nil && w.dropped {
		err = errSilent
	}
	return n, err
}

func (w *wire) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		n, err = w.wait(w.Conn.Write, data[written:min(len(data), written+writeStep)])
		written += n
	}
	return written, err
}

func (w *wire) Close() error {
	w.onClose(w)
	return w.Conn.Close()
}

// quietSince returns when the wire last moved, and whether a call is waiting on it.
func (w *wire) quietSince() (since time.Time, waiting bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.movedAt, w.waiting > 0
}

func (w *wire) isBroken() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.broken
}

// drop fails the waiting call with errSilent, unless the wire has moved after since.
func (w *wire) drop(since time.Time) bool {
	w.mu.Lock()
	still := w.movedAt.Equal(since)
	w.dropped = w.dropped || still
	w.broken = w.broken || still
	w.mu.Unlock()
	if still {
		_ = w.Close()
	}
	return still
}

// replies is what the driver reads messages from. Reads of the socket itself would not do: the
// driver may leave one open on an idle connection.
type replies struct {
	from io.Reader
	wire *wire
}

func (r replies) Read(into []byte) (int, error) { return r.wire.wait(r.from.Read, into) }
