package pg

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	defaultSilence = 10 * time.Second
	// looksPerSilence is how often the watchdog looks within one silence timeout.
	looksPerSilence = 10
	// How many silence timeouts a call may last when the server cannot be asked about it: because
	// nothing answers, or because there is no connection to spare.
	unreachableSilences = 3
	crowdedSilences     = 360
)

// watchdog is the deadline of every call. The clock alone cannot tell a long statement from a dead
// connection, so it asks the server, on a connection of its own, about each call that has been
// quiet for a while. A call lasts as long as its backend works or waits for a lock.
type watchdog struct {
	silence  time.Duration
	log      *slog.Logger
	observer observer
	onDrop   func()
	stop     func()

	mu        sync.Mutex
	sessions  map[*wire]*session
	abandoned []*session // closed here, but their backends may live on behind a pooler
	blockers  []blocker
}

// session is one connection of the pool. Its last three fields belong to the watchdog's goroutine.
type session struct {
	wire *wire
	backend

	quietSince time.Time
	aliveAt    time.Time // the last sign of life, on the wire or on the server
	progress   string    // what the server last said that it had done
}

// newWatchdog has the connections that config makes run on wires.
func newWatchdog(config *pgx.ConnConfig, silence time.Duration, log *slog.Logger) *watchdog {
	d := &watchdog{silence: silence, log: log, sessions: map[*wire]*session{}}
	d.observer.config = config.Copy()
	d.observer.config.RuntimeParams["application_name"] += " watchdog"
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &wire{Conn: conn, onClose: d.closed}, nil
	}
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(replies{r, wireOf(w)}, w)
	}
	return d
}

// watch adds a new connection.
func (d *watchdog) watch(ctx context.Context, conn *pgx.Conn) error {
	backend, err := identify(ctx, conn)
	if err != nil {
		return err
	}
	s := &session{wire: wireOf(conn.PgConn().Conn()), backend: backend}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sessions[s.wire] = s
	return nil
}

// retire is for an idle connection that the pool closes. It holds no lock, so nothing is left to end.
func (d *watchdog) retire(conn *pgx.Conn) {
	if conn.IsClosed() || conn.PgConn().IsBusy() || conn.PgConn().TxStatus() != 'I' {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.sessions, wireOf(conn.PgConn().Conn()))
}

func (d *watchdog) closed(w *wire) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s := d.sessions[w]; s != nil {
		delete(d.sessions, w)
		d.abandoned = append(d.abandoned, s)
	}
}

// start runs the watchdog until stop is called. onDrop follows the loss of a connection.
func (d *watchdog) start(onDrop func()) {
	d.onDrop = onDrop
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		tick := time.NewTicker(d.silence / looksPerSilence)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				d.look(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	d.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		d.leave()
	})
}

func (d *watchdog) look(ctx context.Context) {
	quiet, abandoned := d.suspects()
	if len(quiet)+len(abandoned)+len(d.knownBlockers()) == 0 {
		d.observer.close()
		return
	}
	asking, cancel := context.WithTimeout(ctx, max(d.silence, time.Second))
	defer cancel()
	asked := time.Now()
	activities, err := d.observer.activities(asking, quiet)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		limit := unreachableSilences * d.silence
		if d.observer.isCrowded(err) {
			limit = crowdedSilences * d.silence
		}
		d.observer.close()
		d.setBlockers(nil)
		d.dropSilent(quiet, time.Now().Add(-limit))
		return
	}
	var blocked []int32
	for i, s := range quiet {
		a := activities[i]
		if a.Working || a.Progress != s.progress {
			s.aliveAt = time.Now()
		}
		s.progress = a.Progress
		if a.Blocked {
			blocked = append(blocked, s.pid)
		}
	}
	d.dropSilent(quiet, asked.Add(-d.silence))
	err = d.endAbandoned(asking)
	if err == nil {
		err = d.findBlockers(asking, blocked)
	}
	if err != nil {
		d.observer.close()
	}
}

// suspects returns the sessions whose calls have been quiet for two looks, and the abandoned ones.
func (d *watchdog) suspects() (quiet, abandoned []*session) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.sessions {
		since, waiting := s.wire.quietSince()
		if !waiting || time.Since(since) < 2*d.silence/looksPerSilence {
			continue
		}
		if !since.Equal(s.quietSince) {
			s.quietSince = since
			s.aliveAt = since
		}
		quiet = append(quiet, s)
	}
	return quiet, slices.Clone(d.abandoned)
}

// dropSilent gives up those sessions that have shown no life after a time.
func (d *watchdog) dropSilent(quiet []*session, after time.Time) {
	var pids []int32
	for _, s := range quiet {
		if !s.aliveAt.Before(after) {
			continue
		}
		dropped := s.wire.drop(s.quietSince)
		if dropped {
			pids = append(pids, s.pid)
		}
	}
	if len(pids) > 0 {
		d.log.Warn("database connections went silent and are replaced; look at the pooler, proxy or firewall on the way", "pids", pids)
		d.onDrop()
	}
}

// endAbandoned frees the locks and the open transactions of the connections that are gone.
func (d *watchdog) endAbandoned(ctx context.Context) error {
	d.mu.Lock()
	abandoned := slices.Clone(d.abandoned)
	d.mu.Unlock()
	if len(abandoned) == 0 {
		return nil
	}
	err := d.observer.terminate(ctx, abandoned)
	if err != nil && !hasCode(err, "42501") { // a role without the right will not gain it by asking again
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.abandoned = d.abandoned[len(abandoned):]
	return nil
}

// leave closes what the pool could not, and makes one short try at ending the backends of broken connections.
func (d *watchdog) leave() {
	defer d.observer.close()
	d.mu.Lock()
	open := slices.Collect(maps.Keys(d.sessions))
	d.mu.Unlock()
	for _, w := range open {
		since, _ := w.quietSince()
		w.drop(since)
	}
	_, abandoned := d.suspects()
	if slices.ContainsFunc(abandoned, func(s *session) bool { return s.wire.isBroken() }) {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		_ = d.endAbandoned(ctx) // the server's own timeouts are left to do it
	}
}
