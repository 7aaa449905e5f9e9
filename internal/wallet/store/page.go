package signals

import (
	"context"
	"encoding/base64"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/store"
	"github.com/basalt-indexer/basalt/internal/text"
)

// Reader reads the schema.
type Reader struct{ db store.Querier }

// Snapshot runs reads that all see the database at one moment.
func (s *Store) Snapshot(ctx context.Context, read func(Reader) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, s.Pool, options, func(tx pgx.Tx) error { return read(Reader{tx}) })
}

// ErrCursor means that a cursor did not come from a [Page].
var ErrCursor = errors.New("not a cursor that this list gave out: pass the previous page's next, unchanged")

// Paging asks for up to Limit items after a cursor, or from the start.
type Paging struct {
	Cursor string
	Limit  int
}

// Page is a part of a list. Next is the cursor of the rest, if there is any.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// place is an item's position in a list: a block, then any text that breaks ties.
type place struct {
	block int64
	tie   string
}

func (p place) cursor() string {
	return base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(p.block, 10) + " " + p.tie))
}

func parseCursor(cursor string) (place, error) {
	if cursor == "" {
		return place{block: math.MinInt64}, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(cursor)
	number, tie, found := strings.Cut(string(raw), " ")
	block, notNumber := strconv.ParseInt(number, 10, 64)
	if _, storable := text.Storable(tie); err != nil || notNumber != nil || !found || !storable {
		return place{}, ErrCursor
	}
	return place{block, tie}, nil
}

// listing is a query over one wallet, $1 and $2, that can be paged.
type listing struct {
	columns, from string
	// block and tie are the expressions that it is ordered by.
	block, tie string
}

// page runs a listing. Each row is scanned into fields, and item then returns its record.
func page[T any](ctx context.Context, r Reader, key Key, p Paging, l listing, fields []any, item func() T) (Page[T], error) {
	at, err := parseCursor(p.Cursor)
	if err != nil {
		return Page[T]{}, err
	}
	order := l.block + ", " + l.tie
	rows, _ := r.db.Query(ctx, `SELECT `+order+`, `+l.columns+` FROM `+l.from+
		` AND `+l.block+` >= $3 AND (`+order+`) > ($3, $4) ORDER BY 1, 2 LIMIT $5`,
		key.Wallet, key.Chain, at.block, at.tie, p.Limit+1)
	result := Page[T]{Items: []T{}}
	var current place
	_, err = pgx.ForEachRow(rows, append([]any{&current.block, &current.tie}, fields...), func() error {
		if len(result.Items) == p.Limit {
			result.Next = at.cursor()
		} else {
			result.Items, at = append(result.Items, item()), current
		}
		return nil
	})
	return result, err
}

// Each calls visit with every item of a paged list, a page in memory at a time.
func Each[T any](list func(Paging) (Page[T], error), visit func(T) error) error {
	for paging := (Paging{Limit: 1000}); ; {
		page, err := list(paging)
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if err := visit(item); err != nil {
				return err
			}
		}
		if paging.Cursor = page.Next; page.Next == "" {
			return nil
		}
	}
}

// All returns every item of a paged list.
func All[T any](list func(Paging) (Page[T], error)) ([]T, error) {
	items := []T{}
	err := Each(list, func(item T) error { items = append(items, item); return nil })
	return items, err
}
