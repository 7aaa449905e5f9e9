package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Event declares event types to index into a table of their own.
type Event struct {
	Name  string   `yaml:"name"`  // Of the table and of the handler. Default: the type.
	Type  string   `yaml:"type"`  // Moved into Types.
	Types []string `yaml:"types"` // Default: the name.
	// TxOnly leaves out events that the block itself emits, which spares the calls for empty
	// blocks and lets REST endpoints serve the handler.
	TxOnly bool `yaml:"tx_only"`
	// Suffixed reads keys like "CU.17" as key "CU" of record 17, with a row for each record.
	Suffixed bool `yaml:"suffixed"`
	// Repeated makes a row for each repetition of the keys in one event.
	Repeated bool `yaml:"repeated"`
	// StartHeight takes the place of the indexer's for this table. 0: the indexer's.
	StartHeight int64         `yaml:"start_height"`
	Where       Where         `yaml:"where"`
	Columns     []EventColumn `yaml:"columns"`
}

// EventColumn is one attribute of a declared event.
type EventColumn struct {
	Name string `yaml:"name"` // Default: the key.
	Key  string `yaml:"key"`  // Default: the name.
	Type string `yaml:"type"` // One of ColumnTypes. Default: text.
	// Dictionary is the table behind a dictionary column, and one of Dictionaries.
	Dictionary string `yaml:"dictionary"`
	// Unquote reads the JSON string of a typed event. Only text and dictionary columns need telling.
	Unquote  bool     `yaml:"unquote"`
	Fallback Fallback `yaml:"fallback"`
	Index    bool     `yaml:"index"`
}

// Fallback is the attribute of an earlier event of the same transaction that fills a column
// whose own key is absent. It is stored with the declaration.
type Fallback struct {
	Type string `yaml:"type" json:"type"`
	Key  string `yaml:"key" json:"key"` // Default: the column's.
}

// ColumnTypes are the types of a declared column.
var ColumnTypes = []string{"text", "dictionary", "integer", "decimal", "coins", "time", "boolean"}

// Dictionaries gives the text column of each table that a dictionary column may use.
var Dictionaries = map[string]string{"event_words": "word", "providers": "addr", "chains": "name"}

// Limits on declared events. A name leaves room for the suffixes of keys and id columns.
const (
	MaxEvents       = 100
	MaxEventColumns = 200
	MaxEventName    = 50
)

var (
	sqlName    = regexp.MustCompile(fmt.Sprintf(`^[a-z][a-z0-9_]{0,%d}$`, MaxEventName-1))
	ownName    = regexp.MustCompile(`^(all|none|aggregate_jobs|job_schedules|(indexer|basalt|river|pg)_.*)$`)
	ownColumns = []string{
		"block_height", "tx_hash", "event_idx", "record_idx", "timestamp", "event_type", "tx_code",
		"tableoid", "xmin", "xmax", "cmin", "cmax", "ctid",
	}
)

// TableNameFree reports whether a declared event may take a name.
func TableNameFree(name string) bool {
	return !ownName.MatchString(name) && !lavaName.MatchString(name) && Dictionaries[name] == ""
}

// ColumnNameFree reports whether a declared column may take a name.
func ColumnNameFree(name string) bool { return !slices.Contains(ownColumns, name) }

// SQLName returns the name of the column in the table: a dictionary's id ends in _id.
func (c EventColumn) SQLName() string {
	if c.Type == "dictionary" && !strings.HasSuffix(c.Name, "_id") {
		return c.Name + "_id"
	}
	return c.Name
}

func validateEvents(c *checker, events []Event) {
	if len(events) > MaxEvents {
		c.fail("events", "declares %d events; at most %d are accepted", len(events), MaxEvents)
		return
	}
	taken := map[string]bool{}
	for i := range events {
		e, key := &events[i], fmt.Sprintf("events[%d]", i)
		e.Name = cmp.Or(e.Name, e.Type)
		if e.Type != "" || len(e.Types) == 0 {
			e.Types = append(e.Types, cmp.Or(e.Type, e.Name))
			e.Type = ""
		}
		slices.Sort(e.Types)
		e.Types = slices.Compact(e.Types)
		c.sqlName(key+".name", e.Name)
		switch {
		case !TableNameFree(e.Name):
			c.fail(key+".name", "%q is one of Basalt's own names; choose another", e.Name)
		case taken[e.Name]:
			c.fail(key+".name", "%q is taken; give each event its own name", e.Name)
		case e.Name != "" && e.Types[0] == "":
			c.fail(key+".types", "has an empty type; want names such as transfer")
		}
		taken[e.Name] = true
		if e.Repeated && e.Suffixed {
			c.fail(key+".repeated", "cannot go with suffixed, since each numbers the event's records; keep one")
		}
		between(c, key+".start_height", e.StartHeight, 0, maxHeight)
		e.Where.validate(c, key+".where")
		e.validateColumns(c, key+".columns")
	}
}

func (e *Event) validateColumns(c *checker, key string) {
	if len(e.Columns) > MaxEventColumns {
		c.fail(key, "declares %d columns; at most %d are accepted", len(e.Columns), MaxEventColumns)
		return
	}
	taken := map[string]bool{}
	for i := range e.Columns {
		column, key := &e.Columns[i], fmt.Sprintf("%s[%d]", key, i)
		column.Name, column.Key = cmp.Or(column.Name, column.Key), cmp.Or(column.Key, column.Name)
		orDefault(&column.Type, "text")
		c.oneOf(key+".type", column.Type, ColumnTypes...)
		if column.Type == "dictionary" {
			orDefault(&column.Dictionary, "event_words")
			c.oneOf(key+".dictionary", column.Dictionary, slices.Sorted(maps.Keys(Dictionaries))...)
		} else if column.Dictionary != "" {
			c.fail(key+".dictionary", "needs type: dictionary")
		}
		if column.Index && column.Type == "coins" {
			c.fail(key+".index", "coins have no order to index; index another column, or one denom's amount in SQL")
		}
		column.Unquote = column.Unquote && (column.Type == "text" || column.Type == "dictionary")
		if fallback := &column.Fallback; *fallback != (Fallback{}) {
			orDefault(&fallback.Key, column.Key)
			if fallback.Type == "" || slices.Contains(e.Types, fallback.Type) {
				c.fail(key+".fallback.type", "got %q; want an event type other than the table's own, such as coin_spent", fallback.Type)
			}
		}
		name := column.SQLName()
		c.sqlName(key+".name", column.Name)
		if !ColumnNameFree(name) || taken[name] {
			c.fail(key+".name", "the table already has a column %q; choose another name, and give the attribute as key", name)
		}
		taken[name] = true
	}
}

func (c *checker) sqlName(key, name string) {
	if !sqlName.MatchString(name) {
		c.fail(key, "got %q; want a name of up to %d lower-case letters, digits and underscores that starts with a letter", name, MaxEventName)
	}
}
