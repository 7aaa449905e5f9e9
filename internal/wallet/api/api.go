// Package api is the admin API under /api/wallets. openapi.yaml describes it.
package api

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	"github.com/basalt-indexer/basalt/internal/wallet/sync"
)

//go:embed openapi.yaml
var openAPI []byte

const (
	defaultLimit = 100
	maxLimit     = 1000
	maxBody      = 64 << 10
)

// API serves the tracked wallets.
type API struct {
	Store *signals.Store
	Admin *sync.Admin
	// Chains are those that a reindex of all wallets covers.
	Chains []wallet.Chain
	Log    *slog.Logger
}

// Route is a pattern of [http.ServeMux] and its handler.
type Route struct {
	Pattern string
	Handler http.Handler
	// Changes is set for the routes that must be behind the token.
	Changes bool
}

// Routes lists the whole API.
func (a *API) Routes() []Route {
	const all, one = " /api/wallets", " /api/wallets/{chain}/{wallet}"
	return []Route{
		{"GET" + all + "/openapi.yaml", http.HandlerFunc(serveOpenAPI), false},
		{"GET" + all, serve(a, a.list), false},
		{"GET" + all + "/reindex", serve(a, a.reindexProgress), false},
		{"GET" + one, serve(a, a.show), false},
		{"GET" + one + "/positions", paged(a, a.Store.Positions), false},
		{"GET" + one + "/actions", paged(a, a.Store.Actions), false},
		{"GET" + one + "/signals", paged(a, a.Store.Signals), false},
		{"GET" + one + "/lots", paged(a, a.Store.Lots), false},
		{"GET" + one + "/open-lots", paged(a, a.Store.OpenLots), false},
		{"GET" + one + "/performance", paged(a, a.Store.Performance), false},

		{"POST" + all, serve(a, a.add), true},
		{"POST" + all + "/reindex", serve(a, a.reindexAll), true},
		{"DELETE" + one, serve(a, a.remove), true},
		{"POST" + one + "/resync", a.change(http.StatusAccepted, a.resync), true},
		{"POST" + one + "/reindex", a.change(http.StatusAccepted, a.reindex), true},
		{"PUT" + one + "/blacklist", a.change(http.StatusOK, a.blacklist), true},
		{"DELETE" + one + "/blacklist", a.change(http.StatusOK, a.unblacklist), true},
	}
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(openAPI)
}

// refusal is an error that is the caller's to mend.
type refusal struct {
	error
	status int
}

func badRequest(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err, http.StatusBadRequest}
}

// serve writes what a handler returns as JSON.
func serve[T any](a *API, handle func(*http.Request) (status int, reply T, err error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		status, reply, err := handle(r)
		if err == nil {
			writeJSON(w, status, reply)
			return
		}
		why := a.explain(r, err)
		writeJSON(w, why.status, struct {
			Error string `json:"error"`
		}{why.Error()})
	})
}

func writeJSON[T any](w http.ResponseWriter, status int, reply T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func (a *API) explain(r *http.Request, err error) refusal {
	known, refused := errors.AsType[refusal](err)
	switch {
	case refused:
		return known
	case errors.Is(err, signals.ErrUnknown):
		return refusal{err, http.StatusNotFound}
	case errors.Is(err, signals.ErrCursor):
		return refusal{err, http.StatusBadRequest}
	case errors.Is(err, sync.ErrBlacklisted):
		return refusal{err, http.StatusConflict}
	case r.Context().Err() == nil:
		a.Log.Warn("a wallet API request failed", "route", r.Pattern, "error", err)
	}
	return refusal{errors.New("the database did not answer; the log has the cause"), http.StatusServiceUnavailable}
}

// readBody takes an empty body as an empty object, and refuses fields that it does not know.
func readBody[T any](r *http.Request) (body T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&body); err == nil {
		if _, err = decoder.Token(); err == nil {
			err = errors.New("more follows the first value")
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return body, nil
	case errors.As(err, new(*http.MaxBytesError)):
		return body, refusal{fmt.Errorf("the body is larger than %d KiB", maxBody>>10), http.StatusRequestEntityTooLarge}
	}
	return body, badRequest(fmt.Errorf("the body is not the JSON object that /api/wallets/openapi.yaml describes: %.200w", err))
}

func readKey(r *http.Request) (signals.Key, error) {
	key, err := signals.ParseKey(r.PathValue("wallet"), r.PathValue("chain"))
	return key, badRequest(err)
}

func readPaging(r *http.Request) (p signals.Paging, err error) {
	p = signals.Paging{Cursor: r.URL.Query().Get("cursor"), Limit: defaultLimit}
	if limit := r.URL.Query().Get("limit"); limit != "" {
		if p.Limit, err = strconv.Atoi(limit); err != nil || p.Limit < 1 || p.Limit > maxLimit {
			return p, badRequest(fmt.Errorf("limit is %.20q: want a number from 1 to %d", limit, maxLimit))
		}
	}
	return p, nil
}
