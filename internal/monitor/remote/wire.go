// Package remote carries a monitor over HTTP: with every command on a Unix
// socket that only its owner can open, and read-only over TCP unless the
// caller has the configured token.
package remote

import (
	"errors"
	"net/http"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Prefix is the path that the routes lie under. Each is named after a method
// of monitor.Monitor, and takes its argument as the JSON body of a POST.
const Prefix = "/api/monitor/"

const (
	// maxRequestBytes leaves room for 100,000 marked dead letters.
	maxRequestBytes = 16 << 20
	maxReplyBytes   = 128 << 20
)

var (
	// ErrUnreachable means that the process gave no answer. The next call tries again.
	ErrUnreachable = errors.New("no answer from Basalt")
	// ErrWrongToken means that the token given is not the configured one.
	ErrWrongToken = errors.New("the token is not the one in web.token")
)

// failure is the body of a reply that is not 200.
type failure struct {
	Code    string `json:"code"`
	Message string `json:"error"`
}

// expected are the errors that keep their identity on the way.
var expected = []struct {
	err    error
	code   string
	status int
}{
	{monitor.ErrInvalid, "invalid", http.StatusBadRequest},
	{ErrWrongToken, "wrong_token", http.StatusUnauthorized},
	{monitor.ErrReadOnly, "read_only", http.StatusForbidden},
	{monitor.ErrNotFound, "not_found", http.StatusNotFound},
	{monitor.ErrUnavailable, "unavailable", http.StatusNotImplemented},
}

func failureOf(err error) (failure, int) {
	for _, e := range expected {
		if errors.Is(err, e.err) {
			return failure{e.code, err.Error()}, e.status
		}
	}
	return failure{"failed", err.Error()}, http.StatusInternalServerError
}

func (f failure) Error() string { return f.Message }

func (f failure) Unwrap() error {
	for _, e := range expected {
		if e.code == f.Code {
			return e.err
		}
	}
	return nil
}

type endpointQuery struct {
	Name string `json:"name"`
}

// wireCommand is the body of the route "do". On that route alone, a selection of dead letters that
// has no fields but an empty "rows" or "filter" means all of them.
type wireCommand struct {
	monitor.Command
	Dead struct {
		monitor.DeadSelection
		All *bool `json:"all"`
	} `json:"dead"`
}

func (w wireCommand) command() monitor.Command {
	chosen := w.Dead.DeadSelection
	if w.Dead.All != nil {
		chosen.All = *w.Dead.All
	} else if takesLetters(w.Op) && !chosen.Chosen() {
		chosen.All = chosen.Heights == nil && chosen.Jobs == nil && chosen.Classes == nil && !chosen.Dismissed
	}
	w.Command.Dead = chosen
	return w.Command
}

func takesLetters(op monitor.Op) bool { return op == monitor.RetryDead || op == monitor.DismissDead }
