package explore

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// A body over the limit keeps the first items of its lists, if that makes it small enough.
const (
	abridgedItems    = 20
	abridgedBytes    = 64 << 10
	abridgedMessages = 8
)

// Transaction implements monitor.Explorer.
func (e *Explorer) Transaction(ctx context.Context, key monitor.TxKey) (monitor.Tx, error) {
	return read(ctx, e, func(r reading) (monitor.Tx, error) {
		tx := monitor.Tx{Messages: []monitor.Message{}, Addresses: []string{}, Events: []monitor.StoredRows{}}
		if err := r.addEvents(ctx, &tx, key); err != nil {
			return tx, err
		}
		if r.has(chainTransactions) {
			if err := r.addResult(ctx, &tx, key); err != nil {
				return tx, err
			}
		}
		if tx.Height == 0 {
			return tx, notFoundf("height %d has no stored transaction %.64s", key.Height, key.Hash)
		}
		return tx, nil
	})
}

func (r reading) addEvents(ctx context.Context, tx *monitor.Tx, key monitor.TxKey) error {
	traced, err := r.traces(ctx, span.At(key.Height), func(table) (*filter, error) {
		f := &filter{direct: true}
		f.and("t.tx_hash = " + f.value(asBytea(key.Hash)))
		return f, nil
	})
	if len(traced.Items) == 0 {
		return err
	}
	tx.TxSummary = traced.Items[0]
	room := r.TxBytes
	for _, count := range tx.Stored {
		stored, err := r.storedRows(ctx, count, key, &room)
		if err != nil {
			return err
		}
		tx.Events = append(tx.Events, stored)
	}
	return nil
}

// storedRows reads a table's rows of a transaction while there is room for them.
func (r reading) storedRows(ctx context.Context, count monitor.RowCount, key monitor.TxKey, room *int) (monitor.StoredRows, error) {
	stored := monitor.StoredRows{Table: count.Table, Total: count.Rows, Rows: []json.RawMessage{}}
	t, err := r.find(count.Table)
	if err != nil {
		return stored, err
	}
	rows, _ := r.tx.Query(ctx, t.SelectRaw()+" WHERE t.block_height = $1 AND t.tx_hash = decode($2, 'hex') ORDER BY "+t.Order()+" LIMIT $3",
		readable.Binary, key.Height, key.Hash, r.TxItems)
	defer rows.Close()
	encoder := t.Encoder()
	for rows.Next() {
		object := encoder.Append(nil, rows.RawValues())
		if len(object) > *room {
			return stored, nil
		}
		*room -= len(object)
		stored.Rows = append(stored.Rows, object)
	}
	return stored, rows.Err()
}

func (r reading) addResult(ctx context.Context, tx *monitor.Tx, key monitor.TxKey) error {
	found, err := r.results(ctx, r.TxBytes/16, "SELECT * FROM chain_transactions WHERE block_height = $1 AND tx_hash = $2",
		"code <> 0, tx_index LIMIT 1", key.Height, asBytea(key.Hash))
	if len(found) == 0 {
		return err
	}
	found[0].Stored = tx.Stored
	tx.TxSummary = found[0]
	tx.Addresses, err = pgx.CollectRows(r.query(ctx, "SELECT address FROM chain_addresses WHERE block_height = $1 AND tx_index = $2 ORDER BY 1 LIMIT $3",
		tx.Height, tx.Result.Index, r.TxItems), pgx.RowTo[string])
	if err != nil {
		return err
	}
	return r.addMessages(ctx, tx)
}

// addMessages leaves on the server each body that is over what is left of the limit.
func (r reading) addMessages(ctx context.Context, tx *monitor.Tx) (err error) {
	tx.Messages, err = pgx.CollectRows(r.query(ctx, `
		SELECT msg_index, type, coalesce(undecoded, ''), size, CASE WHEN sum(size) FILTER (WHERE size <= $4) OVER (ORDER BY msg_index) <= $4 AND size <= $4 THEN body::text END
		FROM (SELECT msg_index, type, undecoded, body, coalesce(octet_length(body::text), 0) AS size FROM chain_messages
		      WHERE block_height = $1 AND tx_index = $2 ORDER BY msg_index LIMIT $3) AS sized ORDER BY msg_index`,
		tx.Height, tx.Result.Index, r.TxItems, r.TxBytes), func(row pgx.CollectableRow) (m monitor.Message, err error) {
		err = row.Scan(&m.Index, &m.Type, &m.Undecoded, &m.Bytes, (*[]byte)(&m.Body))
		m.Abridged = m.Bytes > 0 && m.Body == nil
		return m, err
	})
	left := abridgedMessages
	for i, m := range tx.Messages {
		if m.Abridged && left > 0 && err == nil {
			left--
			tx.Messages[i].Body, err = r.abridged(ctx, tx, m.Index)
		}
	}
	return err
}

func (r reading) abridged(ctx context.Context, tx *monitor.Tx, message int) ([]byte, error) {
	return pgx.CollectOneRow(r.query(ctx, fmt.Sprintf(`
		SELECT CASE WHEN octet_length(short) <= %d THEN short END FROM (
			SELECT jsonb_object_agg(key, CASE jsonb_typeof(value)
				WHEN 'array' THEN jsonb_path_query_array(value, '$[0 to %d]')
				WHEN 'string' THEN CASE WHEN length(value #>> '{}') > %d THEN to_jsonb(left(value #>> '{}', %[3]d) || '…') ELSE value END
				ELSE value END)::text AS short
			FROM chain_messages, jsonb_each(body) WHERE block_height = $1 AND tx_index = $2 AND msg_index = $3) AS cut`,
		abridgedBytes, abridgedItems-1, cellLength), tx.Height, tx.Result.Index, message), pgx.RowTo[[]byte])
}
