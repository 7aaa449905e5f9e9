package explore

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/readable"
)

const maxFilterBytes = 1000

// filter is what a table's rows must meet.
type filter struct {
	clause
	heights span.Range
	// direct is set once an index finds the rows, or there can be none, so that they need no search.
	direct bool
}

var allHeights = span.Range{From: 1, To: span.MaxHeight}

func (f *filter) searches() bool { return len(f.tests) > 0 && !f.direct }

// term matches one word of a filter: perhaps a column and an operator, and then a value, which may be in quotes.
var term = regexp.MustCompile(`(?:([\pL_][\pL\d_]*)\s*(!=|<=|>=|[=<>~])\s*)?("[^"]*"|'[^']*'|\S+)`)

// parseFilter reads monitor.RowQuery's Filter. Every value is a parameter, and every column one of the table's.
func (r reading) parseFilter(ctx context.Context, t table, typed string) (*filter, error) {
	if len(typed) > maxFilterBytes {
		return nil, invalidf("the filter is over the limit of %d bytes", maxFilterBytes)
	}
	f := &filter{heights: allHeights}
	for _, parts := range term.FindAllStringSubmatch(typed, -1) {
		name, operator, value := parts[1], parts[2], parts[3]
		quoted := len(value) > 1 && strings.ContainsAny(value[:1], `"'`) && value[len(value)-1] == value[0]
		var err error
		switch {
		case quoted && name == "":
			f.anyContains(t, value[1:len(value)-1])
		case quoted:
			err = r.compare(ctx, t, f, name, operator, value[1:len(value)-1])
		case name == "":
			err = r.word(ctx, t, f, value)
		case strings.EqualFold(value, "null") && (operator == "=" || operator == "!="):
			err = f.null(t, name, operator)
		default:
			err = r.compare(ctx, t, f, name, operator, value)
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

// word reads a term without a column.
func (r reading) word(ctx context.Context, t table, f *filter, word string) error {
	found, _ := monitor.ParseLookup(word)
	heights, err := span.Parse(word)
	switch {
	case found.Hash != "" && t.Place("tx_hash") >= 0:
		return r.compare(ctx, t, f, "tx_hash", "=", found.Hash)
	case found.Hash != "" && t.Place("hash") >= 0:
		return r.compare(ctx, t, f, "hash", "=", found.Hash)
	case err == nil:
		f.heights = f.heights.Intersect(heights)
	case strings.ContainsAny(word[len(word)-1:], "=<>~"):
		return invalidf("%.60s needs a value after it", word)
	default:
		f.anyContains(t, word)
	}
	return nil
}

func (f *filter) anyContains(t table, text string) {
	tests := []string{"false"}
	for _, c := range t.Columns {
		if c.Kind == readable.Text || c.Kind == readable.JSON && t.Name != chainMessages { // bodies are too large to read unasked
			tests = append(tests, f.contains(t, c, text))
		}
	}
	f.and(strings.Join(tests, " OR "))
}

func (f *filter) contains(t table, c readable.Column, text string) string {
	const test = "strpos(lower(%s::text), lower(%s)) > 0"
	name, dictionary := t.stored(c)
	if dictionary == nil {
		return fmt.Sprintf(test, c.SQL, f.value(text))
	}
	return fmt.Sprintf("t.%s IN (SELECT id FROM %s WHERE "+test+")", quote(name), quote(dictionary.Dictionary), quote(dictionary.Text), f.value(text))
}

// column finds a column by its name as it is shown or stored.
func (t table) column(name string) (readable.Column, error) {
	name = strings.ToLower(name)
	for _, known := range []string{name, strings.TrimSuffix(name, "_id"), "block_" + name} {
		if place := t.Place(known); place >= 0 {
			return t.Columns[place], nil
		}
	}
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return readable.Column{}, invalidf("there is no column %.60q; the columns are %s", name, strings.Join(names, ", "))
}

func (f *filter) null(t table, name, operator string) error {
	c, err := t.column(name)
	f.and(c.Raw + map[string]string{"=": " IS NULL", "!=": " IS NOT NULL"}[operator])
	return err
}

func (r reading) compare(ctx context.Context, t table, f *filter, name, operator, value string) error {
	c, err := t.column(name)
	if err != nil {
		return err
	}
	stored, dictionary := t.stored(c)
	switch {
	case operator == "~":
		f.and(f.contains(t, c, value))
		return nil
	case c.Name == readable.Height && operator != "!=":
		return f.compareHeight(operator, value)
	case dictionary != nil && operator == "=":
		return r.named(ctx, t, f, *dictionary, value)
	case c.Kind == readable.JSON:
		return invalidf("%s holds JSON; search it with %[1]s~text", c.Name)
	case c.Kind == readable.Bytes:
		value = asBytea(strings.TrimPrefix(strings.TrimPrefix(value, "0x"), `\x`))
	case c.Kind == readable.Integer && thousands.MatchString(value):
		value = strings.ReplaceAll(value, ",", "")
	}
	f.direct = f.direct || operator == "=" && slices.Contains(t.indexed, stored)
	if operator == "!=" {
		operator = "IS DISTINCT FROM"
	}
	f.and(c.Raw + " " + operator + " " + f.value(value))
	return nil
}

var thousands = regexp.MustCompile(`^-?\d{1,3}(,\d{3})+$`)

func (f *filter) compareHeight(operator, value string) error {
	given, err := span.Parse(value)
	if err != nil {
		return monitor.Classed(monitor.ErrInvalid, err)
	}
	f.heights = f.heights.Intersect(map[string]span.Range{
		"=": given, "<": {From: 1, To: given.From - 1}, "<=": {From: 1, To: given.To},
		">": {From: given.To + 1, To: span.MaxHeight}, ">=": {From: given.From, To: span.MaxHeight},
	}[operator])
	return nil
}

// named tests a dictionary column by its id, which the planner has statistics of.
func (r reading) named(ctx context.Context, t table, f *filter, dictionary readable.Name, text string) error {
	ids, err := r.ids(ctx, dictionary, text)
	if len(ids) == 0 {
		f.and("false")
		f.direct = true
		return err
	}
	f.and("t." + quote(dictionary.Column) + " = " + f.value(ids[0]))
	f.direct = f.direct || slices.Contains(t.indexed, dictionary.Column)
	return nil
}

// ids looks texts up in a dictionary, and leaves out those that it lacks.
func (r reading) ids(ctx context.Context, dictionary readable.Name, texts ...string) ([]int64, error) {
	sql := fmt.Sprintf("SELECT id FROM %s WHERE %s = ANY($1::text[])", quote(dictionary.Dictionary), quote(dictionary.Text))
	return pgx.CollectRows(r.query(ctx, sql, texts), pgx.RowTo[int64])
}

// naming returns the filter for the rows that have an address as the whole of a column.
func (r reading) naming(ctx context.Context, t table, address string) (*filter, error) {
	f := &filter{heights: allHeights, direct: true}
	spellings := []string{address, strings.ToLower(address)}
	tests := []string{"false"}
	for _, c := range t.Columns {
		stored, dictionary := t.stored(c)
		before := len(tests)
		if dictionary != nil {
			ids, err := r.ids(ctx, *dictionary, spellings...)
			if err != nil {
				return nil, err
			}
			for _, id := range ids {
				tests = append(tests, "t."+quote(stored)+" = "+f.value(id))
			}
		} else if c.Kind == readable.Text && c.Name != "event_type" {
			tests = append(tests, c.Raw+" = ANY("+f.value(spellings)+"::text[])")
		}
		f.direct = f.direct && (len(tests) == before || slices.Contains(t.indexed, stored))
	}
	f.and(strings.Join(tests, " OR "))
	return f, nil
}

// step narrows the filter to the heights that one page may read, and reports whether others remain.
func (r reading) step(ctx context.Context, t table, f *filter, ascending bool) (more bool, err error) {
	if f.searches() {
		sql := "SELECT block_height FROM " + t.Ident() + " WHERE block_height BETWEEN $1 AND $2 ORDER BY 1" + direction(ascending) + " OFFSET $3 LIMIT 1"
		edge, err := pgx.CollectRows(r.query(ctx, sql, f.heights.From, f.heights.To, r.SearchRows), pgx.RowTo[int64])
		more = len(edge) > 0
		switch {
		case err != nil:
			return false, err
		case more && ascending:
			f.heights.To = edge[0]
		case more:
			f.heights.From = edge[0]
		}
	}
	f.and("t.block_height BETWEEN " + f.value(f.heights.From) + " AND " + f.value(f.heights.To))
	return more, nil
}

func direction(ascending bool) string {
	if ascending {
		return ""
	}
	return " DESC"
}
