package pg_test

import (
	"context"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func encoded(t *testing.T, encoding string) string {
	address, err := url.Parse(pgtest.URL(t))
	must(t, err)
	admin := connect(t, address.String())
	address.Path += "_2"
	exec(t, admin, "CREATE DATABASE "+address.Path[1:]+" ENCODING '"+encoding+"' LOCALE 'C' TEMPLATE template0")
	t.Cleanup(func() { _, _ = admin.Exec(context.Background(), "DROP DATABASE "+address.Path[1:]+" WITH (FORCE)") })
	return address.String()
}

func TestAnotherEncodingIsRefusedWithAdvice(t *testing.T) {
	for _, encoding := range []string{"SQL_ASCII", "LATIN1", "EUC_JP"} {
		_, err := pg.Open(t.Context(), pg.Options{URL: encoded(t, encoding)})
		if err == nil || !strings.Contains(err.Error(), "encoding is "+encoding) || !strings.Contains(err.Error(), "ENCODING 'UTF8'") {
			t.Errorf("%s: got %v", encoding, err)
		}
	}
}

func TestAnSQLASCIIDatabaseWithDataOpensWithAdvice(t *testing.T) {
	address := encoded(t, "SQL_ASCII")
	exec(t, connect(t, address), "CREATE SCHEMA app; CREATE TABLE app.t AS SELECT 'né 世界' AS said")
	var log lines
	db := open(t, pg.Options{URL: address, Log: slog.New(slog.NewTextHandler(&log, nil))})
	var said string
	must(t, db.Pool.QueryRow(t.Context(), "SELECT said FROM t").Scan(&said))
	if said != "né 世界" || !strings.Contains(log.String(), "ENCODING 'UTF8'") {
		t.Errorf("read %q, and logged %s", said, &log)
	}
}

func TestTheClientsEncodingIsNotTheDatabasesToChoose(t *testing.T) {
	address := pgtest.URL(t)
	conn := connect(t, address)
	exec(t, conn, "ALTER DATABASE "+conn.Config().Database+" SET client_encoding = 'LATIN1'")
	var letters int
	must(t, open(t, pg.Options{URL: address}).Pool.QueryRow(t.Context(), "SELECT length($1)", "世界").Scan(&letters))
	if letters != 2 {
		t.Errorf("the server read %d letters", letters)
	}
}
