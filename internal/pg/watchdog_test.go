package pg_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/pgproxy"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

const silence = 400 * time.Millisecond

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patient bounds a test that would otherwise hang.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func open(t *testing.T, opts pg.Options) *pg.DB {
	t.Helper()
	db, err := pg.Open(t.Context(), opts)
	must(t, err)
	t.Cleanup(db.Close)
	return db
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func exec(t *testing.T, q pg.Querier, sql string) {
	t.Helper()
	_, err := q.Exec(patient(t), sql)
	must(t, err)
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for ctx := patient(t); !holds(); time.Sleep(10 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatalf("never happened: %s", what)
		}
	}
}

func proxied(t *testing.T) (*pg.DB, *pgproxy.Proxy) {
	proxy, err := pgproxy.Start(pgtest.URL(t), 1)
	must(t, err)
	t.Cleanup(proxy.Close)
	db := open(t, pg.Options{URL: proxy.URL, PoolSize: 1, SilenceTimeout: silence})
	exec(t, db.Pool, "CREATE TABLE t (n int PRIMARY KEY)")
	return db, proxy
}

// freezing silences the proxy once a COPY has begun.
type freezing struct {
	proxy *pgproxy.Proxy
	rows  int
}

func (f *freezing) Next() bool {
	f.rows++
	if f.rows == 20_000 {
		f.proxy.Freeze()
	}
	return f.rows < 40_000
}
func (f *freezing) Values() ([]any, error) { return []any{f.rows + 1}, nil }
func (f *freezing) Err() error             { return nil }

func TestASilentConnectionEndsItsCallAndFreesItsLocks(t *testing.T) {
	for name, work := range map[string]func(context.Context, pgx.Tx, *pgproxy.Proxy) error{
		"statement": func(ctx context.Context, tx pgx.Tx, proxy *pgproxy.Proxy) error {
			proxy.Freeze()
			_, err := tx.Exec(ctx, "SELECT 1")
			return err
		},
		"commit": func(_ context.Context, _ pgx.Tx, proxy *pgproxy.Proxy) error {
			proxy.Freeze()
			return nil
		},
		"reply to long work": func(ctx context.Context, tx pgx.Tx, proxy *pgproxy.Proxy) error {
			time.AfterFunc(silence, proxy.Freeze)
			_, err := tx.Exec(ctx, "SELECT pg_sleep(1.5)")
			return err
		},
		"copy": func(ctx context.Context, tx pgx.Tx, proxy *pgproxy.Proxy) error {
			_, err := tx.CopyFrom(ctx, pgx.Identifier{"t"}, []string{"n"}, &freezing{proxy: proxy})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, proxy := proxied(t)
			ctx := patient(t)
			const locking = "SET idle_in_transaction_session_timeout = 0; SELECT pg_advisory_lock(7); INSERT INTO t VALUES (1)"
			err := db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
				exec(t, tx, locking)
				return work(ctx, tx, proxy)
			})
			if err == nil || ctx.Err() != nil || !pg.IsOutage(err) {
				t.Fatalf("got %v", err)
			}
			exec(t, db.Pool, locking)
		})
	}
}

func TestACallerWhoGivesUpLeavesNoLockBehind(t *testing.T) {
	t.Parallel()
	db, proxy := proxied(t)
	conn, err := db.Pool.Acquire(t.Context())
	must(t, err)
	exec(t, conn, "SELECT pg_advisory_lock(7)")
	proxy.Freeze()
	must(t, conn.Conn().Close(t.Context()))
	conn.Release()
	exec(t, db.Pool, "SELECT pg_advisory_lock(7)")
}

func TestACallEndsWhenNothingAnswersAtAll(t *testing.T) {
	t.Parallel()
	db, proxy := proxied(t)
	conn, err := db.Pool.Acquire(t.Context())
	must(t, err)
	defer conn.Release()
	proxy.Arm(pgproxy.Odds{Silence: 1, Limit: 1000})
	if _, err := conn.Exec(patient(t), "SELECT $1::int", 1); err == nil || !strings.Contains(err.Error(), "went silent") {
		t.Fatalf("got %v", err)
	}
}

func TestLongWorkAndIdleSessionsAreLeftAlone(t *testing.T) {
	t.Parallel()
	db, _ := proxied(t)
	must(t, db.Transact(patient(t), pg.Durable, func(tx pgx.Tx) error {
		exec(t, tx, "SELECT pg_advisory_unlock_all(), pg_sleep(2)")
		time.Sleep(3 * silence)
		return nil
	}))
}

func TestLongWorkGoesOnWhenNoConnectionIsToSpare(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.URL(t))
	must(t, err)
	admin := connect(t, address.String())
	role := "basalt_test_" + strings.ToLower(rand.Text())
	exec(t, admin, "CREATE ROLE "+role+" LOGIN PASSWORD 'p' CONNECTION LIMIT 1")
	t.Cleanup(func() { _, _ = admin.Exec(context.Background(), "DROP ROLE "+role) })
	address.User = url.UserPassword(role, "p")
	db := open(t, pg.Options{URL: address.String(), PoolSize: 1, SilenceTimeout: silence, LeaveSchema: true})
	exec(t, db.Pool, "SELECT pg_sleep(2.5)")
}

// lines is a log that may be read while it is written.
type lines struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *lines) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *lines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func TestAWaitForALockNamesWhoIsAtTheHeadOfTheLine(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	var log lines
	db := open(t, pg.Options{URL: address, SilenceTimeout: silence, Log: slog.New(slog.NewTextHandler(&log, nil))})
	exec(t, db.Pool, "CREATE TABLE t (n int)")
	user := connect(t, address)
	exec(t, user, "SET application_name = 'report'; BEGIN; SELECT 'hunter2' FROM app.t")
	var waiting sync.WaitGroup
	second := connect(t, address)
	waiting.Go(func() { _, _ = second.Exec(t.Context(), "TRUNCATE app.t") })
	until(t, "the second user waits", func() (waits bool) {
		must(t, db.Pool.QueryRow(t.Context(), "SELECT pg_blocking_pids($1) <> '{}'", second.PgConn().PID()).Scan(&waits))
		return waits
	})
	var inserted error
	waiting.Go(func() { _, inserted = db.Pool.Exec(t.Context(), "INSERT INTO t VALUES (1)") })

	until(t, "a warning", func() bool { return len(db.Warnings()) > 0 })
	want := fmt.Sprintf(`pid %d (application "report"), whose transaction has been open for `, user.PgConn().PID())
	if got := db.Warnings(); len(got) != 1 || !strings.Contains(got[0], want) {
		t.Errorf("got %q, want %q", got, want)
	}
	exec(t, user, "COMMIT")
	waiting.Wait()
	must(t, inserted)
	until(t, "the warning goes", func() bool { return len(db.Warnings()) == 0 })
	if got := log.String(); strings.Count(got, "is held by pid") != 1 || strings.Contains(got, "hunter2") {
		t.Errorf("the log is %s", got)
	}
}
