package readable_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/readable"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

func TestABulkGivesTheRowsThatJoinsGive(t *testing.T) {
	ctx := t.Context()
	db := eventstest.Open(t)
	_, err := db.Pool.Exec(ctx, `
		CREATE TABLE few (id smallint PRIMARY KEY, name text);
		CREATE TABLE many (id integer PRIMARY KEY, name text);
		CREATE TABLE long (id bigint PRIMARY KEY, name text);
		INSERT INTO few VALUES (1, 'one'), (2, ''), (3, 'dré "x"');
		INSERT INTO many SELECT n, n FROM generate_series(1, 100001) n;
		INSERT INTO long SELECT n, repeat(n::text, 3 << 20) FROM generate_series(5, 7) n UNION ALL SELECT 1, 'short';
		CREATE TABLE things (block_height bigint, few_id smallint, many_id integer, long_id bigint);
		INSERT INTO things VALUES (1, 1, 100001, 1), (2, 2, 1, NULL), (3, 3, NULL, 1), (4, NULL, 0, 9), (5, 9, 2, 1)`)
	if err != nil {
		t.Fatal(err)
	}
	tables, err := readable.Describe(ctx, db.Pool, []readable.Spec{{Name: "things", Key: []string{readable.Height}, Names: []readable.Name{
		{Column: "few_id", Dictionary: "few", Text: "name"},
		{Column: "many_id", Dictionary: "many", Text: "name"},
		{Column: "long_id", Dictionary: "long", Text: "name"},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	table := tables[0]
	bulk, err := table.Bulk(ctx, db.Pool)
	if err != nil {
		t.Fatal(err)
	}
	for column, held := range map[string]bool{"few": true, "many": false, "long": false} {
		if strings.Contains(bulk.Select, `t."`+column+`_id" AS`) != held {
			t.Errorf("want the dictionary %s held: %t, but the query is %s", column, held, bulk.Select)
		}
	}
	read := func(query string, complete func([][]byte)) (lines []string) {
		rows, _ := db.Pool.Query(ctx, query+" ORDER BY 1", readable.Binary)
		for rows.Next() {
			values := rows.RawValues()
			complete(values)
			lines = append(lines, string(table.Encoder().Append(nil, values)))
		}
		if rows.Err() != nil {
			t.Fatal(rows.Err())
		}
		return lines
	}
	want := read(table.SelectRaw(), func([][]byte) {})
	got := read(bulk.Select, bulk.PutNames)
	if len(got) != 5 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
