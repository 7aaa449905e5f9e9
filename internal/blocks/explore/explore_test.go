package explore_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/chainblocks"
	"github.com/basalt-indexer/basalt/internal/blocks/chaintxs"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/explore"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

var (
	common = "lava@1" + strings.Repeat("q", 38)
	rare   = "lava@1" + strings.Repeat("z", 38)
)

// small makes every search take many pages.
var small = explore.Limits{SearchRows: 70, TxBytes: 4000, TxItems: 30}

// Heights 1 to 400 have two transactions of five payments each. The rare provider has the second
// of heights 7 and 300. The declared table, which took a chain table's name, has a row at every tenth.
func paymentsAlone(t *testing.T, more ...events.Handler) *pg.DB {
	name := "chain_blocks"
	if len(more) > 0 {
		name = "notes"
	}
	notes := declared.New(config.Event{Name: name, Types: []string{"note"}, Columns: []config.EventColumn{{Name: "who", Key: "who", Type: "text"}, {Name: "amount", Key: "amount", Type: "coins"}}})
	db := eventstest.Open(t, append(more, relaypayment.New(), notes)...)
	eventstest.Exec(t, db, fmt.Sprintf(`
		INSERT INTO providers (addr) VALUES ('%s'), ('%s');
		INSERT INTO chains (name) VALUES ('NEAR'), ('ETH1');
		INSERT INTO relay_payments (block_height, tx_hash, event_idx, record_idx, timestamp, provider_id, chain_id, cu, relay_number, qos_sync)
		SELECT h, sha256((h || '/' || e / 5)::bytea), e, 0, '2026-01-01Z'::timestamptz + h * interval '1 hour',
		       CASE WHEN h IN (7, 300) AND e >= 5 THEN 2 ELSE 1 END, 1 + e %% 2, 10 * h + e, 1, nullif(e, 0)
		FROM generate_series(1, 400) h, generate_series(0, 9) e;
		INSERT INTO %s SELECT h, sha256((h || '/1')::bytea), 20, 0, '2026-01-01Z'::timestamptz + h * interval '1 hour', 'note', 0,
		       CASE WHEN h IN (20, 300) THEN '%[2]s' ELSE repeat('é', 300) END, '{"ulava": "5"}' FROM generate_series(10, 400, 10) h;
		INSERT INTO indexer_ranges (handler, from_height, to_height) VALUES ('lava_relay_payment', 1, 410)`, common, rare, name))
	return db
}

func hashOf(t *testing.T, db *pg.DB, seed string) (hash string) {
	eventstest.Must(t, db.Pool.QueryRow(t.Context(), "SELECT upper(encode(sha256($1::text::bytea), 'hex'))", seed).Scan(&hash))
	return hash
}

func all[Item any](t *testing.T, page func(after string) (monitor.Page[Item], error)) (items []Item, pages int) {
	t.Helper()
	for after := ""; pages == 0 || after != ""; pages++ {
		p, err := page(after)
		eventstest.Must(t, err)
		items, after = append(items, p.Items...), p.Next
		if pages > 1000 {
			t.Fatalf("it never ends, at %q", after)
		}
	}
	return items, pages
}

func transactions(t *testing.T, e *explore.Explorer, q monitor.TxQuery) ([]monitor.TxSummary, int) {
	t.Helper()
	return all(t, func(after string) (monitor.Page[monitor.TxSummary], error) {
		q.After = after
		return e.Transactions(t.Context(), q)
	})
}

func same[T any](t *testing.T, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestPagingAndFiltersGiveWhatSQLDoes(t *testing.T) {
	t.Parallel()
	db := paymentsAlone(t)
	e := explore.New(db, app.Tables, small)
	check := func(filter, where string) {
		for _, order := range []string{"ASC", "DESC"} {
			rows, _ := all(t, func(after string) (monitor.Page[monitor.Row], error) {
				page, err := e.Rows(t.Context(), monitor.RowQuery{Table: "lava_relay_payment", Filter: filter, Ascending: order == "ASC", After: after})
				return page.Page, err
			})
			var got []string
			for _, row := range rows {
				got = append(got, *row.Cells[7])
			}
			eventstest.Expect(t, db, "SELECT cu FROM relay_payments WHERE "+where+" ORDER BY cu "+order, got...)
		}
	}
	for filter, where := range map[string]string{
		"":                                  "true",
		"provider=" + rare:                  "provider_id = 2",
		"provider=nobody":                   "false",
		"ZZZ":                               "provider_id = 2",
		"chain = 'NEAR' cu>=3,000 1-350":    "chain_id = 1 AND cu >= 3000 AND block_height <= 350",
		"chain!=NEAR height>390":            "chain_id = 2 AND block_height > 390",
		"chain~eth qos_sync<2 50-90":        "event_idx = 1 AND block_height BETWEEN 50 AND 90",
		"qos_sync=null 7":                   "cu = 70",
		`timestamp<"2026-01-01 03:00"`:      "block_height < 3",
		hashOf(t, db, "9/1"):                "cu BETWEEN 95 AND 99",
		`"'; DROP TABLE relay_payments;--"`: "false",
	} {
		check(filter, where)
	}
	eventstest.Exec(t, db, "CREATE INDEX ON relay_payments (provider_id, block_height)")
	page, err := explore.New(db, app.Tables, small).Rows(t.Context(), monitor.RowQuery{Table: "relay_payments", Filter: "provider=" + rare})
	if len(page.Items) != 10 || page.Next != "" || err != nil {
		t.Errorf("with an index, the first page has %d rows and next %q: %v", len(page.Items), page.Next, err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	e := explore.New(paymentsAlone(t), app.Tables, small)
	for q, want := range map[monitor.RowQuery]string{
		{Table: "relay_payments", Filter: "cuu=1"}:                   "the columns are block_height",
		{Table: "relay_payments", Filter: "cu>lots"}:                 `"lots"`,
		{Table: "relay_payments", Filter: "cu>"}:                     "needs a value",
		{Table: "relay_payments", Filter: "tx_hash=xy"}:              "hexadecimal",
		{Table: "relay_payments", Filter: strings.Repeat("x", 1001)}: "limit of 1000",
		{Table: "relay_payments", After: "soon"}:                     "not the next",
		{Table: "chain_blocks", Filter: "amount=5"}:                  "amount~text",
		{Table: "providers"}:                                         "the tables are relay_payments",
	} {
		_, err := e.Rows(t.Context(), q)
		if !errors.Is(err, monitor.ErrInvalid) && !errors.Is(err, monitor.ErrNotFound) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60v gave %v", q, err)
		}
	}
}

func TestRowsAloneTellOfBlocksAndTransactions(t *testing.T) {
	t.Parallel()
	db := paymentsAlone(t)
	e := explore.New(db, app.Tables, small)
	catalog, err := e.Catalog(t.Context())
	eventstest.Must(t, err)
	same(t, []bool{catalog.Blocks, catalog.Transactions}, "[false false]")

	blocks, _ := all(t, func(after string) (monitor.Page[monitor.BlockSummary], error) { return e.Blocks(t.Context(), after) })
	same(t, []any{len(blocks), blocks[0].Height, blocks[0].Txs, blocks[0].Stored[1].Rows + blocks[0].Stored[0].Rows}, "[400 400 2 11]")
	newest, _ := transactions(t, e, monitor.TxQuery{})
	same(t, []any{len(newest), newest[0].Hash == hashOf(t, db, "400/1"), newest[799].Hash == hashOf(t, db, "1/0")}, "[800 true true]")

	history, pages := transactions(t, e, monitor.TxQuery{Address: strings.ToUpper(rare)})
	var got []string
	for _, tx := range history {
		got = append(got, fmt.Sprint(tx.Height, len(tx.Stored)))
	}
	same(t, []any{got, pages > 20}, "[[300 2 20 1 7 1] true]")

	found, _ := transactions(t, e, monitor.TxQuery{Hash: hashOf(t, db, "20/1")})
	tx, err := e.Transaction(t.Context(), found[0].TxKey)
	eventstest.Must(t, err)
	same(t, []any{len(found), tx.Height, tx.Result == nil, len(tx.Events[0].Rows) + len(tx.Events[1].Rows)}, "[1 20 true 6]")

	if _, err := e.Block(t.Context(), 405); err != nil {
		t.Errorf("a block without rows: %v", err)
	}
	if _, err := e.Block(t.Context(), 411); !errors.Is(err, monitor.ErrNotFound) {
		t.Errorf("a block that is not indexed: %v", err)
	}
	page, err := e.Rows(t.Context(), monitor.RowQuery{Table: "chain_blocks", Filter: "400"})
	eventstest.Must(t, err)
	same(t, *page.Items[0].Cells[7], strings.Repeat("é", 255)+"…")
}

// The chain tables start at height 201, and height 400 has 250 transactions.
func withChainTables(t *testing.T) *pg.DB {
	db := paymentsAlone(t, append(chaintxs.New(config.ChainMessages{}), chainblocks.New())...)
	eventstest.Exec(t, db, fmt.Sprintf(`
		INSERT INTO chain_validator_sets VALUES (1, 'AA BB'), (2, 'BB CC');
		INSERT INTO chain_validators VALUES ('\xAA', 'op', 'Obsidian');
		INSERT INTO chain_blocks SELECT h, '2026-01-01Z'::timestamptz + h * interval '1 hour', sha256(h::text::bytea), '\xAA', 2,
		       (h = 398)::int, 1 + h / 400, CASE h WHEN 398 THEN B'01' ELSE B'11' END FROM generate_series(201, 400) h;
		INSERT INTO chain_transactions SELECT h, '2026-01-01Z', i, sha256((h || '/' || i)::bytea), i %% 2 * 5, NULL, NULL, repeat('m', 300), '{"ulava": "5"}', 9, 7, ARRAY['%s'], 3
		FROM generate_series(201, 400) h, generate_series(0, CASE h WHEN 400 THEN 249 ELSE 1 END) i;
		INSERT INTO chain_addresses SELECT block_height, timestamp, tx_index, tx_hash, '%[1]s' FROM chain_transactions WHERE tx_index > 0;
		INSERT INTO chain_messages SELECT 300, '2026-01-01Z', 1, sha256('300/1'), i, '/t.Msg',
		       jsonb_build_object('list', (SELECT jsonb_agg(n) FROM generate_series(1, CASE i WHEN 1 THEN 500000 ELSE 3 END) n)) FROM generate_series(0, 2) i;
		INSERT INTO indexer_ranges (handler, from_height, to_height) VALUES ('chain_transactions', 201, 400)`, common))
	return db
}

func TestTheChainTables(t *testing.T) {
	t.Parallel()
	db := withChainTables(t)
	e := explore.New(db, app.Tables, small)
	for q, want := range map[monitor.TxQuery]string{
		{}: "648 400 249", {Height: 400}: "250 400 0", {Address: strings.ToUpper(common)}: "448 400 249", {Hash: hashOf(t, db, "300/1")}: "1 300 1",
	} {
		found, _ := transactions(t, e, q)
		same(t, fmt.Sprint(len(slices.CompactFunc(found, func(a, b monitor.TxSummary) bool { return a.TxKey == b.TxKey })), found[0].Height, found[0].Result.Index), want)
	}
	// Below them, the payments still tell.
	older, pages := transactions(t, e, monitor.TxQuery{Hash: hashOf(t, db, "5/0")})
	inBlock, _ := transactions(t, e, monitor.TxQuery{Height: 5})
	same(t, []any{older[0].Height, pages < 35, len(inBlock), inBlock[0].Hash == older[0].Hash}, "[5 true 2 true]")

	tx, err := e.Transaction(t.Context(), monitor.TxKey{Height: 300, Hash: hashOf(t, db, "300/1")})
	eventstest.Must(t, err)
	large := tx.Messages[1]
	same(t, []any{tx.Result.Code, string(tx.Result.Fee), len(tx.Events), tx.Addresses[0] == common, string(tx.Messages[2].Body)}, `[5 {"ulava": "5"} 2 true {"list": [1, 2, 3]}]`)
	same(t, []any{large.Abridged, large.Bytes > 3e6, strings.HasSuffix(string(large.Body), " 20]}")}, "[true true true]")
	whole, err := explore.New(db, app.Tables, explore.ForShell).Transaction(t.Context(), tx.TxKey)
	eventstest.Must(t, err)
	same(t, int64(len(whole.Messages[1].Body)), fmt.Sprint(large.Bytes))
	few := explore.ForConsole
	few.TxItems = 2
	cut, err := explore.New(db, app.Tables, few).Transaction(t.Context(), tx.TxKey)
	eventstest.Must(t, err)
	same(t, []any{len(tx.Messages), len(cut.Messages)}, "[3 2]")

	block, err := e.Block(t.Context(), 398)
	eventstest.Must(t, err)
	same(t, []any{block.Proposer, block.Validators, block.Missed, block.Stored}, "[Obsidian 2 [Obsidian] [{relay_payments 10}]]")
	uptime, err := e.Uptime(t.Context())
	eventstest.Must(t, err)
	same(t, []any{uptime.Heights, uptime.Validators[0].Marks[196:], uptime.Validators[2].Marks[196:]}, "[201-400 +-+. ...+]")
	days, err := e.ValidatorDays(t.Context(), "AA")
	eventstest.Must(t, err)
	same(t, days[len(days)-1], "{2026-01-17 15 1}")
	for _, table := range []string{"chain_blocks", "chain_messages", "chain_addresses"} {
		rows, _ := all(t, func(after string) (monitor.Page[monitor.Row], error) {
			page, err := e.Rows(t.Context(), monitor.RowQuery{Table: table, After: after})
			return page.Page, err
		})
		eventstest.Expect(t, db, "SELECT count(*) FROM "+table, fmt.Sprint(len(rows)))
	}
}
