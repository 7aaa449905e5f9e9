package chaintxs

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Bounds on one transaction of late decoding.
const pageRows, pageBytes = 500, 4 << 20

// position is a message's place in the chain.
type position struct {
	height      int64
	tx, message int32
}

// decodeAgain decodes the stored bytes of the messages that have a problem, and returns how many
// it has mended. Rows that another transaction holds are left for the next time.
func (m *Messages) decodeAgain(ctx context.Context, db *pg.DB, problem codec.Problem) (mended int64, err error) {
	decoder := m.types.Load().NewDecoder()
	var after position
	for {
		var p page
		err := db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
			p = page{last: after}
			if err := p.read(ctx, tx, decoder, problem); err != nil {
				return err
			}
			return p.write(ctx, db, tx)
		})
		if err != nil || p.last == after {
			return mended, err
		}
		mended += p.mended
		after = p.last
	}
}

// page is the changes to some messages.
type page struct {
	last    position
	updates pgx.Batch
	heights []span.Range
	mended  int64
}

func (p *page) read(ctx context.Context, tx pgx.Tx, decoder *codec.Decoder, problem codec.Problem) error {
	var message packed
	rows, _ := tx.Query(ctx, `
		SELECT block_height, tx_index, msg_index, type, raw FROM (
			SELECT *, sum(length(raw)) OVER (ORDER BY block_height, tx_index, msg_index) - length(raw) AS bytes_before FROM (
				SELECT block_height, tx_index, msg_index, type, raw FROM chain_messages
				WHERE undecoded = $1 AND raw IS NOT NULL AND block_height >= $2 AND (block_height, tx_index, msg_index) > ($2, $3, $4)
				ORDER BY block_height, tx_index, msg_index LIMIT $5 FOR UPDATE SKIP LOCKED) held) sized
		WHERE bytes_before < $6 ORDER BY block_height, tx_index, msg_index`,
		problem, p.last.height, p.last.tx, p.last.message, pageRows, pageBytes)
	_, err := pgx.ForEachRow(rows, []any{&p.last.height, &p.last.tx, &p.last.message, &message.typeURL, &message.value}, func() error {
		c := decode(decoder, message, nil)
		if codec.Problem(c.undecoded) == problem {
			return nil
		}
		if c.undecoded == nil {
			p.mended++
		}
		p.heights = append(p.heights, span.At(p.last.height))
		p.updates.Queue(`UPDATE chain_messages SET body = nullif($4, '')::jsonb, undecoded = nullif($5, ''), raw = CASE WHEN $6 THEN raw END
			WHERE (block_height, tx_index, msg_index) = ($1, $2, $3)`,
			p.last.height, p.last.tx, p.last.message, string(c.body), string(c.undecoded), c.raw != nil)
		return nil
	})
	return err
}

func (p *page) write(ctx context.Context, db *pg.DB, tx pgx.Tx) error {
	if len(p.heights) == 0 {
		return nil
	}
	changelog.QueueChange(&p.updates, db, MessagesName, span.NewSet(p.heights...))
	return tx.SendBatch(ctx, &p.updates).Close()
}
