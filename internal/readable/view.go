package readable

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// A view selects from a SQL function, which selects from the table. PostgreSQL inlines the function,
// so indexes are used, but records no dependency: the table and its columns can still be dropped.
const (
	viewSuffix     = "_readable"
	functionPrefix = "basalt_read_"
)

// View returns the name of the table's view.
func (s Spec) View() string { return s.Name + viewSuffix }

// installed is the function of a table's view, as the database has it.
type installed struct {
	Table, Body string
	HasView     bool
}

func listInstalled(ctx context.Context, q pg.Querier) ([]installed, error) {
	rows, _ := q.Query(ctx, `
		SELECT name, prosrc, EXISTS (
			SELECT FROM pg_depend d JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid
			WHERE d.refclassid = 'pg_proc'::regclass AND d.refobjid = p.oid
				AND r.ev_class = to_regclass(format('%I.%I', nspname, name || $2)))
		FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace, substr(proname, length($1) + 1) AS name
		WHERE nspname = current_schema() AND starts_with(proname, $1) AND pronargs = 0`, functionPrefix, viewSuffix)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[installed])
}

// GiveWay drops the views that have the names of tables which are about to be made.
func GiveWay(ctx context.Context, db *pg.DB, specs []Spec) error {
	return underLock(ctx, db, func(tx pgx.Tx, present []installed) error {
		for _, view := range present {
			inTheWay := slices.ContainsFunc(specs, func(s Spec) bool { return s.Name == view.Table+viewSuffix })
			if !inTheWay || !view.HasView {
				continue
			}
			if _, err := tx.Exec(ctx, view.drop()); err != nil {
				return fmt.Errorf("drop the view %s, whose name a table needs: %w", view.Table+viewSuffix, err)
			}
		}
		return nil
	})
}

// InstallViews gives each table its view, and drops the views of tables that are gone. Nothing in
// Basalt needs them, so one that cannot be made or changed is left as it is, with a warning.
func InstallViews(ctx context.Context, db *pg.DB, tables []Table) (warnings []string, err error) {
	err = underLock(ctx, db, func(tx pgx.Tx, present []installed) error {
		old := map[string]installed{}
		for _, view := range present {
			old[view.Table] = view
		}
		for _, t := range tables {
			err := t.install(ctx, tx, old[t.Name])
			refusal, refused := errors.AsType[*pgconn.PgError](err)
			if refused {
				warnings = append(warnings, fmt.Sprintf("cannot make the view %s, and will try at the next start: %s", t.View(), refusal.Message))
			} else if err != nil {
				return err
			}
			delete(old, t.Name)
		}
		for _, orphan := range old {
			_ = attempt(ctx, tx, orphan.drop()) // it stays if a view of the operator's depends on it
		}
		return nil
	})
	return warnings, err
}

func underLock(ctx context.Context, db *pg.DB, work func(pgx.Tx, []installed) error) error {
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := db.Lock(ctx, tx, "views"); err != nil {
			return err
		}
		present, err := listInstalled(ctx, tx)
		if err != nil {
			return err
		}
		return work(tx, present)
	})
}

func (t Table) install(ctx context.Context, tx pgx.Tx, old installed) error {
	// With the casts, the body changes whenever a column's type does.
	body := t.query(func(c Column) string { return c.SQL + "::" + c.sqlType })
	if old.HasView && old.Body == body {
		return nil
	}
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = quote(c.Name) + " " + c.sqlType
	}
	function := quote(functionPrefix+t.Name) + "()"
	view := quote(t.View())
	makeFunction := fmt.Sprintf("CREATE OR REPLACE FUNCTION %s RETURNS SETOF record LANGUAGE sql STABLE PARALLEL SAFE AS %s; "+
		"COMMENT ON FUNCTION %[1]s IS '@omit'; ", function, literal(body))
	definition := fmt.Sprintf("VIEW %s AS SELECT * FROM %s AS r (%s); ", view, function, strings.Join(columns, ", "))
	create := makeFunction + "CREATE " + definition + "COMMENT ON VIEW " + view + " IS '@omit'"
	if !old.HasView {
		return attempt(ctx, tx, create)
	}
	// Replacing keeps grants and dependent views, but can only add columns.
	if attempt(ctx, tx, makeFunction+"CREATE OR REPLACE "+definition) == nil {
		return nil
	}
	return attempt(ctx, tx, old.drop()+create)
}

func (view installed) drop() string {
	dropFunction := "DROP FUNCTION " + quote(functionPrefix+view.Table) + "(); "
	if !view.HasView {
		return dropFunction
	}
	return "DROP VIEW " + quote(view.Table+viewSuffix) + "; " + dropFunction
}

// attempt runs statements that may fail without ending tx. They do not wait for a long query on a view.
func attempt(ctx context.Context, tx pgx.Tx, statements string) error {
	return pg.Savepoint(ctx, tx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SET LOCAL lock_timeout = '2s'; "+statements)
		return err
	})
}

func literal(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}
