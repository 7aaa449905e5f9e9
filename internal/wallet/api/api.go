// Package api is the admin API of wallets, owners, rankings and signals. openapi.yaml describes it.
package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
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
	Store *store.Store
	Admin *syncer.Admin
	// Do is the table of commands, through which every change goes.
	Do  func(context.Context, monitor.Command) (monitor.Result, error)
	Log *slog.Logger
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
	routes := []Route{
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
		{"GET" + one + "/disposals", paged(a, a.Store.Disposals), false},
		{"GET" + one + "/income", paged(a, a.Store.Income), false},
		{"GET" + one + "/corrections", paged(a, a.Store.Corrections), false},
		{"GET" + one + "/portfolio", serve(a, a.portfolio), false},
		{"GET" + one + "/daily", serve(a, a.daily), false},
		{"GET /api/owners", serve(a, a.owners), false},
		{"GET /api/owners/{owner}", serve(a, a.portfolio), false},
		{"GET /api/owners/{owner}/daily", serve(a, a.daily), false},
		{"GET /api/rankings/wallets", a.rankings(false), false},
		{"GET /api/rankings/owners", a.rankings(true), false},
		{"GET /api/signals", serve(a, a.signals), false},

		{"POST" + all, serve(a, a.add), true},
		{"POST" + all + "/bulk", serve(a, a.addInBulk), true},
		{"POST" + all + "/reindex", serve(a, a.reindexAll), true},
		{"DELETE" + one, a.change(monitor.RemoveWallet, http.StatusOK, nil), true},
		{"POST" + one + "/resync", a.change(monitor.ResyncWallet, http.StatusAccepted, nil), true},
		{"POST" + one + "/reindex", a.change(monitor.ReindexWallets, http.StatusAccepted, readSince), true},
		{"PUT" + one + "/blacklist", a.change(monitor.BlacklistWallet, http.StatusOK, readReason), true},
		{"DELETE" + one + "/blacklist", a.change(monitor.UnblacklistWallet, http.StatusOK, nil), true},
		{"PUT" + one + "/owner", a.change(monitor.SetOwner, http.StatusOK, readOwner), true},
		{"DELETE" + one + "/owner", a.change(monitor.ClearOwner, http.StatusOK, nil), true},
		{"POST" + one + "/corrections", serve(a, a.correct), true},
		{"DELETE" + one + "/corrections/{id}", serve(a, a.undo), true},
	}
	for i, route := range routes {
		routes[i].Handler = warning(route)
	}
	return routes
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
	case errors.Is(err, store.ErrUnknown), errors.Is(err, store.ErrNoCorrection):
		return refusal{err, http.StatusNotFound}
	case errors.Is(err, syncer.ErrBlacklisted), errors.Is(err, store.ErrRederiving), errors.Is(err, monitor.ErrUnavailable):
		return refusal{err, http.StatusConflict}
	case errors.Is(err, store.ErrCursor), errors.Is(err, store.ErrQuestion), errors.Is(err, monitor.ErrInvalid):
		return refusal{err, http.StatusBadRequest}
	case r.Context().Err() == nil:
		a.Log.Warn("a wallet API request failed", "route", r.Pattern, "error", err)
	}
	return refusal{errors.New("the database did not answer; the log has the cause"), http.StatusServiceUnavailable}
}

// readBody takes an empty body as an empty object, and refuses fields that it does not know.
func readBody[T any](r *http.Request) (T, error) { return readBodyUpTo[T](r, maxBody) }

func readBodyUpTo[T any](r *http.Request, limit int64) (body T, err error) {
	decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, limit))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	if err == nil {
		_, err = decoder.Token()
		if err == nil {
			err = errors.New("more follows the first value")
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return body, nil
	case errors.As(err, new(*http.MaxBytesError)):
		return body, refusal{fmt.Errorf("the body is larger than %d KiB", limit>>10), http.StatusRequestEntityTooLarge}
	}
	return body, badRequest(fmt.Errorf("the body is not the JSON object that /api/wallets/openapi.yaml describes: %.200w", err))
}

func readKey(r *http.Request) (store.Key, error) {
	key, err := store.ParseKey(r.PathValue("wallet"), r.PathValue("chain"))
	return key, badRequest(err)
}
