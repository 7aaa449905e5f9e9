package readable

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// A Bulk holds at most so many names, of so many bytes, over all its dictionaries.
const maxHeldNames, maxHeldBytes = 100_000, 8 << 20

// Bulk reads many rows of a table. It holds the small dictionaries itself, since joining
// them is most of PostgreSQL's work. Larger ones are still joined.
type Bulk struct {
	// Select is SelectRaw with ids in place of the names that are held.
	Select string

	held         []heldDictionary
	names, bytes int
}

type heldDictionary struct {
	place int // of its column
	names map[int64][]byte
}

// Bulk reads the dictionaries. q must see the same snapshot when it runs Select.
func (t Table) Bulk(ctx context.Context, q pg.Querier) (*Bulk, error) {
	b := &Bulk{}
	t.Columns = slices.Clone(t.Columns)
	for place, c := range t.Columns {
		if c.dictionary == "" {
			continue
		}
		names, err := b.readIfSmall(ctx, q, c.dictionary)
		if err != nil {
			return nil, err
		}
		if names != nil {
			b.held = append(b.held, heldDictionary{place, names})
			t.Columns[place].Raw = c.id
		}
	}
	b.Select = t.SelectRaw()
	return b, nil
}

// readIfSmall returns nil for a dictionary that does not fit beside those that are held.
func (b *Bulk) readIfSmall(ctx context.Context, q pg.Querier, query string) (map[int64][]byte, error) {
	rows, _ := q.Query(ctx, fmt.Sprintf("%s LIMIT %d", query, maxHeldNames+1), Binary)
	defer rows.Close()
	names := map[int64][]byte{}
	size := 0
	for rows.Next() {
		values := rows.RawValues()
		names[Int(values[0])] = bytes.Clone(values[1])
		size += len(values[1])
		if b.names+len(names) > maxHeldNames || b.bytes+size > maxHeldBytes {
			return nil, nil
		}
	}
	b.names += len(names)
	b.bytes += size
	return names, rows.Err()
}

// PutNames turns the raw values of a row of Select into those of SelectRaw.
func (b *Bulk) PutNames(values [][]byte) {
	for _, d := range b.held {
		if id := values[d.place]; id != nil {
			values[d.place] = d.names[Int(id)]
		}
	}
}
