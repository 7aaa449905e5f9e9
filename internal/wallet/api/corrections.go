package api

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

func (a *API) correct(r *http.Request) (status int, made store.Page[store.Correction], err error) {
	key, err := readKey(r)
	if err != nil {
		return 0, made, err
	}
	body, err := readBody[struct {
		monitor.Correction
		// These may be JSON numbers and a boolean.
		Price scalar `json:"price"`
		Cost  scalar `json:"cost"`
		Spam  scalar `json:"spam"`
	}](r)
	if err != nil {
		return 0, made, err
	}
	typed := body.Correction
	typed.Price, typed.Cost, typed.Spam = string(body.Price), string(body.Cost), string(body.Spam)
	made.Items, err = a.doCorrection(r.Context(), monitor.CorrectWallet, key, typed)
	return http.StatusCreated, made, err
}

func (a *API) undo(r *http.Request) (status int, undone store.Correction, err error) {
	key, err := readKey(r)
	if err != nil {
		return 0, undone, err
	}
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return 0, undone, badRequest(fmt.Errorf("%.20q is not a correction's id", r.PathValue("id")))
	}
	changed, err := a.doCorrection(r.Context(), monitor.UndoCorrection, key, monitor.Correction{ID: id})
	if len(changed) > 0 {
		undone = changed[0]
	}
	return http.StatusOK, undone, err
}

// doCorrection carries out a command, and returns the corrections that it made or undid.
func (a *API) doCorrection(ctx context.Context, op monitor.Op, key store.Key, typed monitor.Correction) ([]store.Correction, error) {
	result, err := a.Do(ctx, monitor.Command{Op: op, Wallet: overview.KeyOf(key), Correction: typed})
	if err != nil {
		return nil, err
	}
	return a.Store.CorrectionsFrom(ctx, key, result.ID, int(result.Count))
}
