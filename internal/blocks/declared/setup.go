package declared

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

//go:embed migrations/*.sql
var migrations embed.FS

// sqlTypes gives each declared type's column type.
var sqlTypes = map[string]string{
	"text": "text", "dictionary": "integer", "integer": "bigint", "decimal": "numeric",
	"coins": "jsonb", "time": "timestamptz", "boolean": "boolean",
}

// Setup implements events.Handler. It creates the table, or brings it in line with a
// declaration that has grown. Then the coverage is cleared, so every height is fetched again;
// each keeps its old rows until its new ones replace them.
func (h *Handler) Setup(ctx context.Context, db *pg.DB) error {
	if err := db.Migrate(ctx, "declared", migrations); err != nil {
		return err
	}
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := db.Lock(ctx, tx, "declare"); err != nil {
			return err
		}
		plan, err := h.plan(ctx, tx)
		if err != nil || !plan.changed {
			return err
		}
		for _, statement := range plan.statements {
			if _, err := tx.Exec(ctx, statement); err != nil {
				return err
			}
		}
		if err := h.tagRelations(ctx, tx); err != nil {
			return err
		}
		batch := &pgx.Batch{}
		coverage.QueueLock(batch, db)
		h.revision++
		batch.Queue(`INSERT INTO indexer_declarations VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET revision = $2, declaration = $3`,
			h.Name(), h.revision, shapeOf(h.event))
		if plan.refetch {
			batch.Queue("DELETE FROM indexer_ranges WHERE handler = $1", h.Name())
		}
		if plan.isNew {
			expired.QueueForget(batch, h.Name())
		}
		if plan.reshaped {
			changelog.QueueRemoval(batch, db, h.table.Name, span.Set{coverage.Everywhere})
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

// Check returns the error that Setup would refuse the declaration with. It changes nothing.
func Check(ctx context.Context, db *pg.DB, event config.Event) error {
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		anyDeclared, err := pg.HasTable(ctx, tx, "indexer_declarations")
		if err == nil && anyDeclared {
			_, err = New(event).plan(ctx, tx)
		}
		return err
	})
}

// upgrade is what a declaration calls for.
type upgrade struct {
	changed    bool
	statements []string
	refetch    bool // the stored rows lack something that is now declared
	isNew      bool // there is no table yet, or it was dropped
	reshaped   bool // the table was dropped or has lost a column, so the feed's readers need it again
}

func (h *Handler) plan(ctx context.Context, tx pgx.Tx) (plan upgrade, err error) {
	var (
		old     shape
		present []string // the table's columns; nil if there is no table
	)
	err = tx.QueryRow(ctx, "SELECT revision, declaration FROM indexer_declarations WHERE name = $1", h.Name()).Scan(&h.revision, &old)
	known := err == nil
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return plan, err
	}
	err = tx.QueryRow(ctx, `SELECT array_agg(attname::text) FROM pg_attribute
		WHERE attrelid = to_regclass(format('%I.%I', current_schema(), $1::text)) AND NOT attisdropped`, h.Name()).Scan(&present)
	switch {
	case err != nil:
		return plan, err
	case present == nil:
		plan.statements = []string{h.createTable()}
	case !known:
		return plan, hopeless.Errorf("the schema already has a table %s that no declaration made; give the event another name", h.Name())
	default:
		if err := old.allows(h.event, present); err != nil {
			return plan, err
		}
	}
	for _, c := range h.event.Columns {
		if !slices.Contains(present, c.SQLName()) {
			plan.statements = append(plan.statements, fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", h.table.Ident(), pgx.Identifier{c.SQLName()}.Sanitize(), sqlTypes[c.Type]))
		} else if _, ours := old.Columns[c.SQLName()]; !ours {
			return plan, hopeless.Errorf("table %s has a column %s that no declaration made; drop it, or declare another name", h.Name(), c.SQLName())
		}
	}
	plan.refetch = len(plan.statements) > 0 || old.widenedBy(h.event)
	plan.changed = plan.refetch || len(old.Columns) != len(h.event.Columns)
	plan.isNew = present == nil
	plan.reshaped = known && present == nil
	for name := range old.Columns {
		plan.reshaped = plan.reshaped || !slices.Contains(present, name)
	}
	return plan, nil
}

func (h *Handler) createTable() string {
	return "CREATE TABLE " + h.table.Ident() + ` (
		block_height bigint NOT NULL, tx_hash bytea NOT NULL, event_idx integer NOT NULL, record_idx smallint NOT NULL,
		timestamp timestamptz NOT NULL, event_type text NOT NULL, tx_code bigint,
		PRIMARY KEY (block_height, event_idx, record_idx))`
}

// relationTag matches the lines that tagRelations writes.
var relationTag = regexp.MustCompile(`(?m)^@foreignKey \(\w+\) references (` +
	strings.Join(slices.Sorted(maps.Keys(config.Dictionaries)), "|") + `) \(id\)(\n|$)`)

// tagRelations gives GraphQL the dictionaries' relations, in the table's comment. What the
// operator has put there stays, since it may be an @omit that hides the table.
func (h *Handler) tagRelations(ctx context.Context, tx pgx.Tx) error {
	var tags, old, statement string
	for _, c := range h.event.Columns {
		if c.Dictionary != "" {
			tags += fmt.Sprintf("@foreignKey (%s) references %s (id)\n", c.SQLName(), c.Dictionary)
		}
	}
	if err := tx.QueryRow(ctx, "SELECT coalesce(obj_description($1::text::regclass, 'pg_class'), '')", h.table.Ident()).Scan(&old); err != nil {
		return err
	}
	comment := strings.TrimSpace(tags + relationTag.ReplaceAllString(old, ""))
	if err := tx.QueryRow(ctx, "SELECT format('COMMENT ON TABLE %I IS %L', $1::text, $2::text)", h.Name(), comment).Scan(&statement); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, statement)
	return err
}
