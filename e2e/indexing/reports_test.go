package indexing_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
)

// asLavaIndexer gives the rows in schema "made" the shape of a database that lava-indexer owns.
const asLavaIndexer = `
CREATE SCHEMA app;
SET LOCAL search_path = app;
CREATE TABLE providers (id serial PRIMARY KEY, addr text NOT NULL UNIQUE);
CREATE TABLE chains (id serial PRIMARY KEY, name text NOT NULL UNIQUE);
INSERT INTO providers SELECT * FROM made.providers;
INSERT INTO chains SELECT * FROM made.chains;
CREATE TABLE relay_payments AS SELECT * FROM made.relay_payments;
CREATE TABLE indexer_ranges AS SELECT handler, from_height, to_height, updated_at FROM made.indexer_ranges;
CREATE TABLE indexer_failures (handler text, height bigint, reason text, retries integer, permanent boolean,
	first_seen_at timestamptz DEFAULT now(), last_seen_at timestamptz DEFAULT now(), PRIMARY KEY (handler, height));
INSERT INTO indexer_failures VALUES ('lava_relay_payment', 620, 'http 502', 1, false), ('lava_relay_payment', 621, 'no endpoint', 5, true);
CREATE MATERIALIZED VIEW mv_relay_daily AS SELECT timestamp::date AS date, chain_id, sum(cu) AS cu FROM relay_payments GROUP BY 1, 2;
DROP SCHEMA made CASCADE`

// dump is the whole database: its schema, its rows and its sequences.
func (s *site) dump() string {
	return regexp.MustCompile(`(?m)^\\(un)?restrict .*`).ReplaceAllString(s.MustRun("sql", "-run", "pg_dump").Stdout, "")
}

// wantReportsChangeNothing runs each command that only reports, on a database with a difference at
// the mismatched height and with dead letters at 620 and 621.
func (s *site) wantReportsChangeNothing(mismatched int64) {
	s.t.Helper()
	before := s.dump()
	wantText(s.t, before, "MATERIALIZED VIEW app.mv_relay_daily")
	for _, c := range []struct {
		command string
		code    int
		says    []string
	}{
		{"verify", 3, []string{fmt.Sprint("mismatched heights: ", mismatched, "\n")}},
		{"verify -sample 5 -to 40 -json", 0, []string{`"heights_checked": 5`}},
		{"dead list", 0, []string{"620", "http 502", "retrying", "621", "permanent"}},
		{"dead list -json 621", 0, []string{`"attempts": 5`}},
		{"wallet list", 0, []string{"No wallets yet"}},
		{"wallet list -json", 0, []string{"[]"}},
		{"wallet show 0x" + strings.Repeat("ab", 20), 1, []string{"not a tracked wallet"}},
		{"wallet export actions", 0, []string{"chain,wallet,block"}},
		{"events -to 40", 0, []string{payments}},
		{"config check", 0, []string{"valid"}},
		{"status", 1, []string{"no running Basalt"}},
	} {
		wantText(s.t, s.Expect(c.code, strings.Fields(c.command)...).Output(), c.says...)
		if s.dump() != before {
			s.t.Fatalf("basalt %s changed the database", c.command)
		}
	}
}

func TestReportsLeaveLavaIndexersDatabaseAsItIs(t *testing.T) {
	s := newSite(t, 100)
	node := s.node(sim.NodeOptions{})
	s.Configure(harness.Network(harness.RPC(node.URL())), "database: {schema: made}")
	s.MustRun(s.toTip()...)
	s.db.Exec(asLavaIndexer)
	lost := s.busy(50)
	s.db.Exec(`DELETE FROM app.relay_payments WHERE block_height = $1`, lost)

	// A declared event has no table yet, and must not get one.
	s.Configure(harness.Network(harness.RPC(node.URL())), declarations)
	s.wantReportsChangeNothing(lost)

	// Nor does a provider that the dictionary lacks get an entry.
	s.db.Exec(`DELETE FROM app.providers WHERE id = 1`)
	before := s.dump()
	wantText(t, s.Expect(3, "verify").Output(), "rows missing", "transfers is not checked")
	s.Setenv("DB_SCHEMA", "tpyo") // nor is a schema made
	s.says(0, "verify", "Nothing is stored yet")
	s.says(0, "dead list", "No dead letters")
	s.says(0, "wallet list", "No wallets yet")
	if s.dump() != before {
		t.Error("a report changed the database")
	}
}
