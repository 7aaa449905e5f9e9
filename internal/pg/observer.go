package pg

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// backend is the server's side of a connection. A pooler may pass a backend on to another client,
// so the session also holds an advisory lock on a random mark, which goes when the pooler resets it.
type backend struct {
	pid  int32
	mark int64
}

func identify(ctx context.Context, conn *pgx.Conn) (backend, error) {
	b := backend{mark: rand.Int64()}
	err := conn.QueryRow(ctx, "SELECT pg_backend_pid() FROM pg_advisory_lock_shared($1::bigint)", pgx.QueryExecModeSimpleProtocol, b.mark).Scan(&b.pid)
	return b, err
}

func backendsOf(sessions []*session) (pids []int32, marks []int64) {
	for _, s := range sessions {
		pids = append(pids, s.pid)
		marks = append(marks, s.mark)
	}
	return pids, marks
}

// observer asks the server about the pool's backends. Its connection is outside the pool, which
// may be all silent, and is open only while there is something to ask.
type observer struct {
	config *pgx.ConnConfig
	conn   *pgx.Conn
	isNew  bool // the connection is open, and has not answered yet
}

// ask returns the rows of a query as structs.
func ask[Row any](ctx context.Context, o *observer, sql string, args ...any) ([]Row, error) {
	if o.conn == nil {
		conn, err := pgx.ConnectConfig(ctx, o.config)
		if err != nil {
			return nil, err
		}
		o.conn = conn
		o.isNew = true
	}
	rows, _ := o.conn.Query(ctx, sql, args...)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
	o.isNew = o.isNew && err != nil
	return all, err
}

// isCrowded reports whether err shows a server that is there but cannot be asked: it refuses one
// more connection, or a pooler lets the observer in and then keeps it in line.
func (o *observer) isCrowded(err error) bool {
	_, refused := errors.AsType[*pgconn.PgError](err)
	return refused || o.isNew
}

func (o *observer) close() {
	if o.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = o.conn.Close(ctx)
	o.conn = nil
	o.isNew = false
}

// activity is what a backend is doing. It is zero for one that is gone.
type activity struct {
	Working bool // on anything but waiting for its client
	Blocked bool
	// Progress changes while a COPY's rows trickle in.
	Progress string
}

// activities returns the activity of each session.
func (o *observer) activities(ctx context.Context, sessions []*session) ([]activity, error) {
	pids, _ := backendsOf(sessions)
	return ask[activity](ctx, o, `
		SELECT a.backend_start IS NOT NULL AND a.wait_event_type IS DISTINCT FROM 'Client' AND a.state NOT LIKE 'idle%',
			a.wait_event_type IS NOT DISTINCT FROM 'Lock', coalesce(c.bytes_processed::text, '')
		FROM unnest($1::int[]) WITH ORDINALITY AS asked (pid, place)
		LEFT JOIN pg_stat_activity a USING (pid) LEFT JOIN pg_stat_progress_copy c USING (pid) ORDER BY place`, pids)
}

// terminate ends those backends that still bear their session's mark.
func (o *observer) terminate(ctx context.Context, sessions []*session) error {
	pids, marks := backendsOf(sessions)
	_, err := ask[struct{ Ended bool }](ctx, o, `
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND objsubid = 1
			AND (pid, classid::bigint << 32 | objid::bigint) IN (SELECT * FROM unnest($1::int[], $2::bigint[]))`, pids, marks)
	return err
}
