package remote

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Token is the configured secret that allows changes over TCP. An empty one allows none.
type Token string

// Check returns nil if the request carries the token as "Authorization: Bearer".
// Otherwise the error matches ErrWrongToken if it carries another, and
// monitor.ErrReadOnly if it carries none or none is configured.
func (t Token) Check(r *http.Request) error {
	if t == "" {
		return fmt.Errorf("%w: changes over HTTP are off until web.token is set", monitor.ErrReadOnly)
	}
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return fmt.Errorf("%w: changes need the token in web.token", monitor.ErrReadOnly)
	}
	if !t.Is(given) {
		return ErrWrongToken
	}
	return nil
}

// Is reports whether given is the token, whatever space surrounds either.
func (t Token) Is(given string) bool {
	given = strings.TrimSpace(given)
	// Hashing first keeps even the token's length out of the timing.
	want, got := sha256.Sum256([]byte(strings.TrimSpace(string(t)))), sha256.Sum256([]byte(given))
	return given != "" && subtle.ConstantTimeCompare(want[:], got[:]) == 1
}
