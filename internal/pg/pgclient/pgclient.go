// Package pgclient points other programs, such as psql and pg_dump, at a database.
package pgclient

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/pg/embedded"
)

// variables are libpq's names for the URL parameters that it also takes from the environment.
var variables = map[string]string{
	"sslmode":              "PGSSLMODE",
	"sslrootcert":          "PGSSLROOTCERT",
	"sslcert":              "PGSSLCERT",
	"sslkey":               "PGSSLKEY",
	"sslsni":               "PGSSLSNI",
	"sslnegotiation":       "PGSSLNEGOTIATION",
	"channel_binding":      "PGCHANNELBINDING",
	"connect_timeout":      "PGCONNECT_TIMEOUT",
	"target_session_attrs": "PGTARGETSESSIONATTRS",
}

// Environ returns this process's environment with DATABASE_URL, DB_SCHEMA and the
// PG* variables set for address, and with schema first on the search path. The
// password travels there because a command line is open to other users.
func Environ(ctx context.Context, address string, schema string) ([]string, error) {
	u, urlErr := url.Parse(address)
	cfg, cfgErr := pgconn.ParseConfig(address)
	if urlErr != nil || cfgErr != nil {
		// Either error may repeat the password.
		return nil, errors.New("the database settings do not form a valid connection URL: check database.url and any files that it names")
	}
	hosts := []string{cfg.Host}
	ports := []string{strconv.Itoa(int(cfg.Port))}
	// Unless the URL lists several hosts, the fallbacks are only the same host without TLS.
	if strings.Contains(u.Host+u.Query().Get("host"), ",") {
		for _, other := range cfg.Fallbacks {
			hosts = append(hosts, other.Host)
			ports = append(ports, strconv.Itoa(int(other.Port)))
		}
	}
	env := append(os.Environ(), "DATABASE_URL="+address, "PGHOST="+strings.Join(hosts, ","), "PGPORT="+strings.Join(ports, ","),
		"PGUSER="+cfg.User, "PGPASSWORD="+cfg.Password, "PGDATABASE="+cfg.Database, "DB_SCHEMA="+schema)
	for name, values := range u.Query() {
		if variable, known := variables[name]; known {
			env = append(env, variable+"="+values[0])
		}
	}

	escaped := strings.NewReplacer(`\`, `\\`, " ", `\ `).Replace(pgx.Identifier{schema}.Sanitize() + ",public")
	cfg.RuntimeParams["options"] = strings.TrimSpace("-c search_path=" + escaped + " " + cfg.RuntimeParams["options"])
	cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, 10*time.Second)
	conn, err := pgconn.ConnectConfig(ctx, cfg)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && strings.Contains(refusal.Message, "unsupported startup parameter") {
		// PgBouncer takes no options at start, so the program must name tables with their schema.
		return env, nil
	} else if err != nil {
		return nil, err
	}
	return append(env, "PGOPTIONS="+cfg.RuntimeParams["options"]), conn.Close(ctx)
}

// Find returns the path of a program. It looks first in bin, the private server's
// own folder if there is one, since an older pg_dump refuses a newer server.
func Find(name, bin string) (string, error) {
	if path, err := exec.LookPath(filepath.Join(bin, name)); err == nil {
		return path, nil
	}
	path, err := exec.LookPath(name)
	if err != nil && (name == "psql" || strings.HasPrefix(name, "pg_")) {
		return embedded.Program(name)
	}
	return path, err
}
