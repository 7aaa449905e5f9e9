package pg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
)

const makeUTF8 = "create one with CREATE DATABASE basalt ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0"

// checkServer refuses a server that would lose or garble what Basalt stores.
func checkServer(ctx context.Context, conn *pgx.Conn, schema string, log *slog.Logger) error {
	var (
		version  int
		encoding string
		backend  uint32
		inUse    bool
	)
	err := conn.QueryRow(ctx,
		"SELECT current_setting('server_version_num')::int, current_setting('server_encoding'), pg_backend_pid(), "+
			"EXISTS (SELECT FROM pg_tables WHERE schemaname = $1)",
		pgx.QueryExecModeSimpleProtocol, schema).Scan(&version, &encoding, &backend, &inUse)
	switch {
	case err != nil:
		return err
	case version < minServerVersion:
		return fmt.Errorf("the server is PostgreSQL %d, and Basalt needs 14 or later: upgrade it", version/10000)
	case encoding == "SQL_ASCII" && inUse: // it stores UTF-8 unchanged, so what is there can still be opened
		log.Warn("the database's encoding is SQL_ASCII, which refuses some JSON and takes text for bytes: " + makeUTF8 + ", and move the data with pg_dump")
	case encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s, which cannot hold all chain text: %s", encoding, makeUTF8)
	}
	if backend == conn.PgConn().PID() {
		return nil
	}
	return checkPooler(ctx, conn, backend)
}

// checkPooler refuses a pooler that hands one server connection to several clients:
// the search path and the advisory locks belong to a session.
func checkPooler(ctx context.Context, first *pgx.Conn, firstBackend uint32) error {
	ctx, cancel := context.WithTimeout(ctx, 3*connectTimeout) // the watchdog knows only the pool's connections
	defer cancel()
	second, err := pgx.ConnectConfig(ctx, first.Config())
	if err != nil {
		return fmt.Errorf("the connection pooler must allow at least two connections: %w", err)
	}
	defer func() { _ = second.Close(ctx) }()
	// While second holds a server connection, first can keep its own only if it is bound to it.
	tx, err := second.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	for _, conn := range []*pgx.Conn{second, first} {
		var backend uint32
		if err := conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&backend); err != nil {
			return err
		}
		if (backend == firstBackend) != (conn == first) {
			return errors.New("the database is behind a pooler in transaction mode, which drops the search path and the advisory locks " +
				"that Basalt sets: use pool_mode = session, or connect to PostgreSQL directly")
		}
	}
	return nil
}
