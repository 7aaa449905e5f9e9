package store

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// IsDataFault reports whether PostgreSQL refused the rows themselves: a bad value, a broken
// constraint, a trigger's exception or a value past a limit. Any other error, such as a lost
// connection, a full disk or a missing right, would have met any rows.
func IsDataFault(err error) bool {
	return hasCode(err, "22", "23", "44", "54", "P0")
}

// IsContention reports whether err may come from another transaction at work on the same
// rows, so that the same write can succeed a moment later.
func IsContention(err error) bool {
	return errors.Is(err, ErrOverlap) || hasCode(err, "40", "23505")
}

// ErrOverlap means that another transaction changed the coverage of the heights being written.
var ErrOverlap = errors.New("another process stored these heights first")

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
