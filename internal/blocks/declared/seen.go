package declared

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Limits on the keys that are kept to suggest one.
const (
	sampledEvents = 8 // of each batch
	maxNotedKeys  = 200
	maxNotedBytes = 100
)

// sightings are the declared types and keys that have turned up, on the chain or in the table.
type sightings struct {
	types   []flag // by their place in the declaration
	columns []flag
	row     flag // some row has met the where

	mu   sync.Mutex
	keys map[string]bool // a sample of the keys that the events had
}

type flag struct{ atomic.Bool }

// set writes only once, so that decoders do not contend for the flag.
func (f *flag) set() {
	if !f.Load() {
		f.Store(true)
	}
}

func (s *sightings) noteKeys(event *cosmos.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range event.Attrs() {
		if len(s.keys) < maxNotedKeys && len(key) <= maxNotedBytes && !s.keys[string(key)] {
			s.keys[string(key)] = true
		}
	}
}

// nearestKey returns the noted key that is most like key, or "" if none was noted.
func (s *sightings) nearestKey(key string) string {
	s.mu.Lock()
	noted := slices.Sorted(maps.Keys(s.keys))
	s.mu.Unlock()
	if len(noted) == 0 {
		return ""
	}
	distance := func(other string) int { return text.EditDistance(strings.ToLower(key), strings.ToLower(other)) }
	return slices.MinFunc(noted, func(a, b string) int { return distance(a) - distance(b) })
}

// lookInTable marks the types and keys that stored rows have. Each query stops at the first row
// that shows anything new, so the whole table is read only for what is in no row.
func (h *Handler) lookInTable(ctx context.Context, db *pg.DB) error {
	for {
		var (
			unseen []*flag
			tests  []string
			types  []any
		)
		for i, kind := range h.event.Types {
			if !h.seen.types[i].Load() {
				unseen = append(unseen, &h.seen.types[i])
				types = append(types, kind)
				tests = append(tests, fmt.Sprintf("event_type = $%d", len(types)))
			}
		}
		for i, column := range h.event.Columns {
			if !h.seen.columns[i].Load() {
				unseen = append(unseen, &h.seen.columns[i])
				tests = append(tests, pgx.Identifier{column.SQLName()}.Sanitize()+" IS NOT NULL")
			}
		}
		if len(h.where) > 0 && !h.seen.row.Load() {
			unseen = append(unseen, &h.seen.row)
			tests = append(tests, "true")
		}
		if len(unseen) == 0 {
			return nil
		}
		query := fmt.Sprintf("SELECT ARRAY[%s] FROM %s WHERE %s LIMIT 1", strings.Join(tests, ", "), h.table.Ident(), strings.Join(tests, " OR "))
		var found []bool
		err := db.Pool.QueryRow(ctx, query, types...).Scan(&found)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		for i, has := range found {
			if has {
				unseen[i].set()
			}
		}
	}
}

// unmatched says that the where has kept nothing, and names a key of it that may be misspelt.
func (h *Handler) unmatched() monitor.Problem {
	advice := "basalt events shows the chain's types, keys and values"
	for _, c := range h.where {
		nearest := h.seen.nearestKey(c.key)
		if stem, _ := events.SplitSuffix([]byte(nearest)); h.event.Suffixed {
			nearest = string(stem)
		}
		if nearest != "" && nearest != c.key && c.column < 0 {
			advice = fmt.Sprintf("key %q never seen (nearest: %q)", c.key, nearest)
		}
	}
	return monitor.Problem{Kind: monitor.TypeNeverSeen, Subject: h.Name(), Text: h.Name() + ": no event has met its where", Advice: advice}
}

// unseen returns a problem for the types that have not turned up, and one for the keys.
func (h *Handler) unseen() (problems []monitor.Problem) {
	if len(h.where) > 0 && !h.seen.row.Load() {
		return []monitor.Problem{h.unmatched()}
	}
	var types, keys []string
	for i, kind := range h.event.Types {
		if !h.seen.types[i].Load() {
			types = append(types, fmt.Sprintf("%q", kind))
		}
	}
	if len(types) > 0 {
		problems = append(problems, monitor.Problem{
			Kind: monitor.TypeNeverSeen, Subject: h.Name(),
			Text: fmt.Sprintf("%s: type %s never seen", h.Name(), strings.Join(types, ", ")), Advice: "basalt events lists the chain's types",
		})
	}
	for i, column := range h.event.Columns {
		if !h.seen.columns[i].Load() {
			keys = append(keys, column.Key)
		}
	}
	if len(keys) == 0 || len(types) == len(h.event.Types) {
		return problems
	}
	const listed = 5
	var named []string
	for _, key := range keys[:min(len(keys), listed)] {
		name := fmt.Sprintf("%q", key)
		if nearest := h.seen.nearestKey(key); nearest != "" {
			name += fmt.Sprintf(" (nearest: %q)", nearest)
		}
		named = append(named, name)
	}
	if len(keys) > listed {
		named = append(named, fmt.Sprintf("and %d more", len(keys)-listed))
	}
	return append(problems, monitor.Problem{
		Kind: monitor.KeyNeverSeen, Subject: h.Name(),
		Text: fmt.Sprintf("%s: key %s never seen", h.Name(), strings.Join(named, ", ")), Advice: "basalt events lists each type's keys",
	})
}
