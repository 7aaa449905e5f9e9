package store

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Reader reads the schema.
type Reader struct{ db pg.Querier }

// View runs reads that all see the database at one moment.
func (s *Store) View(ctx context.Context, read func(Reader) error) error {
	return s.Transact(ctx, pg.ReadOnly, func(tx pgx.Tx) error { return read(Reader{tx}) })
}

// ErrCursor means that a cursor did not come from a [Page].
var ErrCursor = errors.New("not a cursor that this list gave out: pass the previous page's next, unchanged")

// Paging asks for up to Limit items after a cursor, or from the start.
type Paging struct {
	Cursor string
	Limit  int
	// Period narrows a list whose items have times.
	Period Period
	// Token, an address or a symbol, narrows a list whose items have tokens, and Signals one of signals.
	Token   string
	Signals SignalFilter
	Order   Order
}

// conditions narrows a list to the period and the token, given its time and its test of the token. Either may be empty.
func (p Paging) conditions(time, hasToken string) (sql string) {
	if time != "" && !p.Period.From.IsZero() {
		sql += ` AND ` + time + ` >= @period_from`
	}
	if time != "" && !p.Period.To.IsZero() {
		sql += ` AND ` + time + ` < @period_to`
	}
	if hasToken != "" && p.Token != "" {
		sql += ` AND ` + hasToken
	}
	return sql
}

// after narrows a list that is ordered by first and tie to what follows the cursor, whose first is start.
func (p Paging) after(first, tie, start string) string {
	if p.Cursor == "" {
		return ""
	}
	beyond := ">"
	if p.Order.Descending {
		beyond = "<"
	}
	return ` AND ` + first + ` ` + beyond + `= ` + start + ` AND (` + first + `, ` + tie + `) ` + beyond + ` (` + start + `, @tie)`
}

func (p Paging) args(at place) args {
	return args{"after": at.block, "tie": at.tie, "limit": p.Limit + 1, "period_from": p.Period.From, "period_to": p.Period.To, "token": p.Token}
}

// Period is the times from From on and before To. An end that is zero is open.
type Period struct{ From, To time.Time }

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

// listing is a query over one wallet that can be paged.
type listing struct {
	columns, from string
	// block and tie are the expressions that it is ordered by.
	block, tie string
	// time is the expression that a period applies to, if there is any.
	time string
	// token is the condition that a row is of the token asked for, if rows have one.
	token string
	// sorts are the expressions that may stand in for block, by name.
	sorts map[string]string
	// values are its arguments besides the wallet.
	values args
}

// page runs a listing. Each row is scanned into fields, and item then returns its record.
func page[T any](ctx context.Context, r Reader, key Key, p Paging, l listing, fields []any, item func() T) (Page[T], error) {
	at, err := parseCursor(p.Cursor)
	if err != nil {
		return Page[T]{}, err
	}
	sorts := map[string]string{"": l.block}
	if l.time != "" {
		sorts["time"], sorts["block"] = l.block, l.block
	}
	maps.Copy(sorts, l.sorts)
	first, err := choose(p.Order, sorts)
	if err != nil {
		return Page[T]{}, err
	}
	rows, _ := r.db.Query(ctx, `SELECT `+first+`, `+l.tie+`, `+l.columns+` FROM `+l.from+p.conditions(l.time, l.token)+p.after(first, l.tie, `@after`)+
		` ORDER BY 1`+p.Order.direction()+`, 2`+p.Order.direction()+` LIMIT @limit`, key.with(join(p.args(at), l.values)))
	var current place
	return collectPage(rows, p.Limit, &current, append([]any{&current.block, &current.tie}, fields...), item)
}

// collectPage reads rows, of which there may be one more than the limit. Their fields include those of current.
func collectPage[T any](rows pgx.Rows, limit int, current *place, fields []any, item func() T) (Page[T], error) {
	result := Page[T]{Items: []T{}}
	var at place
	_, err := pgx.ForEachRow(rows, fields, func() error {
		if len(result.Items) == limit {
			result.Next = at.cursor()
		} else {
			result.Items = append(result.Items, item())
			at = *current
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
		if page.Next == "" {
			return nil
		}
		paging.Cursor = page.Next
	}
}

// All returns every item of a paged list.
func All[T any](list func(Paging) (Page[T], error)) ([]T, error) {
	items := []T{}
	err := Each(list, func(item T) error { items = append(items, item); return nil })
	return items, err
}
