package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// maxQueryBytes bounds the body of a caller who may not give commands.
const maxQueryBytes = 1 << 20

// Handler serves m under Prefix. mayCommand decides, as Token.Check does,
// whether a request may give commands.
func Handler(m monitor.Monitor, mayCommand func(*http.Request) error) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+Prefix+"snapshot", func(w http.ResponseWriter, r *http.Request) {
		s, err := m.Snapshot(r.Context())
		s.Process.ReadOnly = mayCommand(r) != nil
		reply(w, s, err)
	})
	mux.Handle("GET "+Prefix+"coverage", get(m.Coverage))
	mux.Handle("GET "+Prefix+"benchmark", get(m.Benchmark))
	mux.Handle("GET "+Prefix+"data", get(m.Data))
	mux.Handle("POST "+Prefix+"inspect", post(m.Inspect))
	mux.Handle("POST "+Prefix+"dead-letters", post(m.DeadLetters))
	mux.Handle("POST "+Prefix+"wallets", post(m.Wallets))
	mux.Handle("POST "+Prefix+"wallet", post(m.Wallet))
	mux.Handle("POST "+Prefix+"logs", post(m.Logs))
	handleExplorer(mux, m)
	mux.Handle("POST "+Prefix+"do", post(func(ctx context.Context, sent wireCommand) (monitor.Result, error) {
		return m.Do(ctx, sent.command())
	}))
	mux.Handle("POST "+Prefix+"endpoint", post(func(ctx context.Context, q endpointQuery) (monitor.EndpointDetail, error) {
		return m.Endpoint(ctx, q.Name)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refusal := mayCommand(r)
		limit := int64(maxRequestBytes)
		if refusal != nil {
			// A wrong token fails every call, so that it is noticed before it is needed.
			if errors.Is(refusal, ErrWrongToken) || r.URL.Path == Prefix+"do" {
				Fail(w, refusal)
				return
			}
			limit = maxQueryBytes
		}
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		mux.ServeHTTP(w, r)
	})
}

func get[Out any](read func(context.Context) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		out, err := read(r.Context())
		reply(w, out, err)
	}
}

func post[In, Out any](call func(context.Context, In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		body := json.NewDecoder(r.Body)
		// A misspelt filter would otherwise select every dead letter.
		body.DisallowUnknownFields()
		err := body.Decode(&in)
		if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
			WriteJSON(w, http.StatusRequestEntityTooLarge, failure{"invalid", fmt.Sprintf("the body is over the limit of %d MiB", tooLarge.Limit>>20)})
			return
		} else if err != nil {
			Fail(w, fmt.Errorf("%w: the body is not the JSON that this route takes: %w", monitor.ErrInvalid, err))
			return
		}
		out, err := call(r.Context(), in)
		reply(w, out, err)
	}
}

func reply[Out any](w http.ResponseWriter, out Out, err error) {
	if err != nil {
		Fail(w, err)
		return
	}
	WriteJSON(w, http.StatusOK, out)
}

// Fail answers a request with an error, and the status that suits it.
func Fail(w http.ResponseWriter, err error) {
	body, status := failureOf(err)
	if errors.Is(err, monitor.ErrStarting) {
		status = http.StatusServiceUnavailable
		w.Header().Set("Retry-After", "5")
	}
	WriteJSON(w, status, body)
}

// WriteJSON answers a request.
func WriteJSON[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
}
