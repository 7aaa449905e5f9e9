package pgproxy_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/testkit/pgproxy"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// slowCommits gives a cancel request, which pgx sends when it loses a connection, time to meet the commit.
const slowCommits = `
	CREATE TABLE t ();
	CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.05); RETURN NULL; END';
	CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle()`

func TestEveryStruckCommitFailsYetSomeAreStored(t *testing.T) {
	const commits = 8
	proxy, err := pgproxy.Start(pgtest.URL(t), 1)
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	transact := func(sql string, into ...any) error {
		conn, err := pgx.Connect(t.Context(), proxy.URL)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(t.Context())
		return pgx.BeginFunc(t.Context(), conn, func(tx pgx.Tx) error {
			if _, err := tx.Exec(t.Context(), sql); err != nil || into == nil {
				return err
			}
			return tx.QueryRow(t.Context(), "SELECT count(*) FROM t").Scan(into...)
		})
	}
	if err := transact(slowCommits); err != nil {
		t.Fatal(err)
	}
	proxy.Arm(pgproxy.Odds{Commit: 1, Limit: commits})
	for range commits {
		if transact("INSERT INTO t DEFAULT VALUES") == nil {
			t.Fatal("the client was told of a commit")
		}
	}

	var stored int
	if err := transact("LOCK t", &stored); err != nil { // the lock waits for the late commits
		t.Fatal(err)
	}
	cut, lost, late := proxy.Struck(pgproxy.Cut), proxy.Struck(pgproxy.LostReply), proxy.Struck(pgproxy.LateCommit)
	if stored != lost+late || cut+lost+late != commits || min(cut, lost, late) == 0 {
		t.Fatalf("%d rows after %d cuts, %d lost replies and %d late commits", stored, cut, lost, late)
	}
}
