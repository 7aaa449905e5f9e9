package pg

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

// IsDataFault reports whether PostgreSQL refused the rows themselves: a bad value, a broken
// constraint, a trigger's exception or a value past a limit. Any other error, such as a lost
// connection, a full disk or a missing right, would have met any rows.
func IsDataFault(err error) bool {
	var server *pgconn.PgError
	if errors.As(err, &server) && server.Routine == "GetNewTransactionId" {
		return false // the stop before wraparound shares its code with a value past a limit
	}
	return hasCode(err, "22", "23", "44", "54", "P0")
}

// IsBlocked reports whether a transaction gave up waiting for another's lock.
func IsBlocked(err error) bool { return hasCode(err, "55P03") }

// IsTimeout reports whether the server cancelled a statement, as its statement_timeout does.
func IsTimeout(err error) bool { return hasCode(err, "57014") }

// IsContention reports whether err may come from another transaction at work on the same
// rows, so that the same write can succeed a moment later.
func IsContention(err error) bool { return hasCode(err, "40", "23505") }

// IsNoTable reports whether a statement named a table that does not exist.
func IsNoTable(err error) bool { return hasCode(err, "42P01") }

// IsNoTableOrColumn is IsNoTable for a column too.
func IsNoTableOrColumn(err error) bool { return IsNoTable(err) || hasCode(err, "42703") }

func hasCode(err error, prefixes ...string) bool {
	var server *pgconn.PgError
	if !errors.As(err, &server) {
		return false
	}
	for _, prefix := range prefixes {
		if strings.HasPrefix(server.Code, prefix) {
			return true
		}
	}
	return false
}

// IsOutage reports whether err comes from a server that is away, starting, stopping, read-only
// or short of resources, rather than from what was asked of it.
func IsOutage(err error) bool {
	var server *pgconn.PgError
	if errors.As(err, &server) {
		return hasCode(err, "08", "25", "40", "53", "55P03", "57", "58")
	}
	return !hopeless.Is(err)
}
