// Package lcdtest holds the chain tables against what a node's LCD says of the same transactions.
package lcdtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

// Responses returns the tx_responses of some pages of the LCD's search.
func Responses(t *testing.T, pages ...[]byte) (all []json.RawMessage) {
	t.Helper()
	for _, page := range pages {
		var found struct {
			Responses []json.RawMessage `json:"tx_responses"`
		}
		eventstest.Must(t, json.Unmarshal(page, &found))
		all = append(all, found.Responses...)
	}
	return all
}

// Search returns the tx_responses of a node's heights. Where a height has more than a page of
// them, the node must be of SDK 0.46 or later.
func Search(t *testing.T, lcd string, from, to int64) (all []json.RawMessage) {
	t.Helper()
	for height := from; height <= to; height++ {
		for page, before := 1, len(all); ; page++ {
			body := get(t, fmt.Sprintf("%s/cosmos/tx/v1beta1/txs?events=tx.height=%d&query=tx.height=%[2]d&page=%d", lcd, height, page))
			var counted struct {
				Total int `json:",string"`
			}
			eventstest.Must(t, json.Unmarshal(body, &counted))
			all = append(all, Responses(t, body)...)
			if len(all)-before >= counted.Total {
				break
			}
		}
	}
	return all
}

func get(t *testing.T, url string) []byte {
	t.Helper()
	reply, err := http.Get(url)
	eventstest.Must(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("%s: %v, %.200s", url, err, body)
	}
	return body
}

// comparison has each stored transaction, and each of the LCD's, as one object. Bodies are
// compared if $2, and else only the messages' types.
const comparison = `
WITH lcd AS (
	SELECT (r->>'height')::bigint AS height, r->>'txhash' AS hash, jsonb_build_object(
		'code', r->'code', 'gas', array[r->>'gas_wanted', r->>'gas_used'], 'memo', r#>'{tx,body,memo}',
		'error', CASE WHEN r->'code' <> '0' THEN array[r->>'codespace', r->>'raw_log'] ELSE '{NULL,NULL}' END,
		'fee', (SELECT coalesce(jsonb_object_agg(c->>'denom', c->'amount'), '{}') FROM jsonb_array_elements(r#>'{tx,auth_info,fee,amount}') c),
		'signers', greatest(1, jsonb_array_length(r#>'{tx,signatures}')), -- an EVM's signature is in its message
		'messages', CASE WHEN $2 THEN r#>'{tx,body,messages}' ELSE jsonb_path_query_array(r, '$.tx.body.messages[*]."@type"') END) AS tx
	FROM unnest($1::text[]::jsonb[]) r
), stored AS (
	SELECT block_height AS height, upper(encode(tx_hash, 'hex')) AS hash, jsonb_build_object(
		'code', code, 'gas', array[gas_wanted::text, gas_used::text], 'memo', memo, 'error', array[codespace, error], 'fee', fee,
		'signers', cardinality(signers),
		'messages', (SELECT jsonb_agg(CASE WHEN $2 THEN body ELSE to_jsonb(type) END ORDER BY msg_index) FROM chain_messages m
			WHERE (m.block_height, m.tx_index, m.tx_hash) = (t.block_height, t.tx_index, t.tx_hash))) AS tx
	FROM chain_transactions t WHERE block_height BETWEEN $3 AND $4
)
SELECT format(E'%s at height %s\nstored: %s\nLCD:    %s', hash, height, left(stored.tx::text, 3000), left(lcd.tx::text, 3000))
FROM lcd FULL JOIN stored USING (height, hash) WHERE lcd.tx IS DISTINCT FROM stored.tx ORDER BY height`

// Want is what the LCD says of all the transactions in some heights.
type Want struct {
	From, To  int64
	Responses []json.RawMessage
	Bodies    bool // the messages are expected to be decoded
}

// Differences describes each transaction that is not stored as the LCD has it, or is stored and not the LCD's.
func Differences(t *testing.T, db *pg.DB, want Want) []string {
	t.Helper()
	if len(want.Responses) == 0 {
		t.Fatal("there are no transactions to compare")
	}
	responses := make([]string, len(want.Responses))
	for i, response := range want.Responses {
		responses[i] = string(response)
	}
	rows, _ := db.Pool.Query(t.Context(), comparison, responses, want.Bodies, want.From, want.To)
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	eventstest.Must(t, err)
	return found
}

// Expect fails the test if there are Differences.
func Expect(t *testing.T, db *pg.DB, want Want) {
	t.Helper()
	if found := Differences(t, db, want); len(found) > 0 {
		t.Errorf("%d of %d transactions differ; the first is %s", len(found), len(want.Responses), found[0])
	}
}
