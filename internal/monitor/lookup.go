package monitor

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

var (
	hashForm = regexp.MustCompile(`^(?i)(0x)?[0-9a-f]{64}$`)
	// A checksum is not asked for: a mistyped address simply has no history.
	addressForm = regexp.MustCompile(`^(?i)(0x[0-9a-f]{40}|[a-z][a-z0-9@:_.-]{0,82}1[a-z0-9]{32,110})$`)
	hexForm     = regexp.MustCompile(`^(?i)(0x)?[0-9a-f]+$`)
)

// ErrNoLookup is ParseLookup's error for text that is like none of its forms.
var ErrNoLookup = Classed(ErrInvalid, errors.New("want a height, a hash of 64 hex digits, or a whole address"))

// ParseLookup reads a height, a transaction's hash or an address, as people type or paste them.
func ParseLookup(typed string) (TxQuery, error) {
	typed = strings.Trim(typed, " \t\r\n\"'")
	typed = strings.TrimPrefix(typed, `\x`) // as psql prints a hash
	heights, err := span.Parse(strings.TrimPrefix(typed, "#"))
	switch {
	case hashForm.MatchString(typed):
		return TxQuery{Hash: strings.ToUpper(typed[len(typed)-64:])}, nil
	case err == nil && heights.Len() == 1:
		return TxQuery{Height: heights.From}, nil
	case hexForm.MatchString(typed) && len(typed) > 16 && !strings.HasPrefix(strings.ToLower(typed), "0x"):
		return TxQuery{}, Classed(ErrInvalid, fmt.Errorf("a hash has 64 hex digits, and this has %d", len(typed)))
	case addressForm.MatchString(typed):
		return TxQuery{Address: typed}, nil
	}
	return TxQuery{}, ErrNoLookup
}
