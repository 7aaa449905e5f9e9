package relaypayment

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

//go:embed view.sql
var createView string

// oldView is lava-indexer's materialised mv_relay_daily, and what its replacement must inherit.
type oldView struct {
	exists, replaced bool
	// redo are the statements that point users' views at the new one and grant what was granted.
	redo []string
}

// findOldView fails if something depends on the old view that cannot be moved to the new.
func findOldView(ctx context.Context, q pg.Querier) (old oldView, err error) {
	var (
		oid  uint32
		kind string
	)
	err = q.QueryRow(ctx, `SELECT oid, relkind::text FROM pg_class
		WHERE relname = 'mv_relay_daily' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())`).Scan(&oid, &kind)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return old, nil
	case err != nil || kind == "v":
		return oldView{replaced: true}, err
	case kind != "m":
		return old, hopeless.Errorf("mv_relay_daily is a table, and Basalt needs the name for its live rollup: rename the table")
	}
	rows, _ := q.Query(ctx, `
		SELECT DISTINCT coalesce(v.oid::regclass::text, pg_describe_object(d.classid, d.objid, 0)),
			CASE WHEN v.relkind = 'v' THEN format('CREATE OR REPLACE VIEW %s %s AS %s', v.oid::regclass,
				'WITH (' || array_to_string(v.reloptions, ', ') || ')', pg_get_viewdef(v.oid)) ELSE '' END
		FROM pg_depend d
		LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
		LEFT JOIN pg_class v ON v.oid = r.ev_class
		WHERE d.deptype = 'n' AND v.oid IS DISTINCT FROM $1 AND pg_describe_object(d.classid, d.objid, 0) <> 'function mv_relay_dailies()'
			AND (d.refclassid, d.refobjid) IN (('pg_class'::regclass, $1::oid), ('pg_type'::regclass, (SELECT reltype FROM pg_class WHERE oid = $1)))
		UNION ALL
		SELECT '', format('GRANT SELECT ON mv_relay_daily TO %s %s', CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
			CASE WHEN is_grantable AND grantee <> 0 THEN 'WITH GRANT OPTION' END)
		FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) WHERE oid = $1 AND privilege_type = 'SELECT'`, oid)
	var (
		name, statement string
		stuck           []string
	)
	_, err = pgx.ForEachRow(rows, []any{&name, &statement}, func() error {
		if statement == "" {
			stuck = append(stuck, name)
		}
		old.redo = append(old.redo, statement)
		return nil
	})
	if err == nil && len(stuck) > 0 {
		err = hopeless.Errorf("mv_relay_daily must become a live view, but these depend on the old one and cannot be moved: %s. "+
			"Save their definitions, drop them, start Basalt, and create them again", strings.Join(stuck, ", "))
	}
	old.exists = true
	return old, err
}

// installView creates mv_relay_daily, in place of lava-indexer's if that is there.
func installView(ctx context.Context, tx pgx.Tx) error {
	old, err := findOldView(ctx, tx)
	if err != nil || old.replaced {
		return err
	}
	statements := []string{"DROP FUNCTION IF EXISTS mv_relay_dailies()", createView}
	if old.exists {
		statements = append([]string{"ALTER MATERIALIZED VIEW mv_relay_daily RENAME TO mv_relay_daily_retired"}, statements...)
		statements = append(append(statements, old.redo...), "DROP MATERIALIZED VIEW mv_relay_daily_retired")
	}
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement); err != nil {
			return fmt.Errorf("replace mv_relay_daily with the live view, at %.80q: %w", statement, err)
		}
	}
	return nil
}
