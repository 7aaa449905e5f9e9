package api

import (
	"context"
	"net/http"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

func (a *API) list(r *http.Request) (status int, page store.Page[store.Wallet], err error) {
	query := r.URL.Query()
	filter, err := store.ParseFilter(query.Get("q"), query.Get("chain"), query.Get("state"))
	if err == nil {
		filter.Owner, err = store.ParseOwner(query.Get("owner"))
	}
	if err != nil {
		return 0, page, badRequest(err)
	}
	paging, err := readPaging(r)
	if err == nil {
		page, err = a.Store.Wallets(r.Context(), filter, paging)
	}
	return http.StatusOK, page, err
}

func (a *API) show(r *http.Request) (status int, w store.Wallet, err error) {
	key, err := readKey(r)
	if err == nil {
		w, err = a.Store.Wallet(r.Context(), key)
	}
	return http.StatusOK, w, err
}

// paged serves one of a wallet's lists.
func paged[T any](a *API, list func(context.Context, store.Key, store.Paging) (store.Page[T], error)) http.Handler {
	return serve(a, func(r *http.Request) (status int, page store.Page[T], err error) {
		key, err := readKey(r)
		if err != nil {
			return 0, page, err
		}
		paging, err := readPaging(r)
		if err != nil {
			return 0, page, err
		}
		page, err = list(r.Context(), key, paging)
		if err == nil && len(page.Items) == 0 {
			_, err = a.Store.Wallet(r.Context(), key)
		}
		return http.StatusOK, page, err
	})
}

// change serves a command on the wallet in the path, and answers with that wallet.
// read, unless it is nil, adds the request's body to the command.
func (a *API) change(op monitor.Op, status int, read func(*http.Request, *monitor.Command) error) http.Handler {
	return serve(a, func(r *http.Request) (_ int, w store.Wallet, err error) {
		key, err := readKey(r)
		named := overview.KeyOf(key)
		cmd := monitor.Command{Op: op, Wallet: named, Wallets: []monitor.WalletEntry{{WalletKey: named}}}
		if err == nil && read != nil {
			err = read(r, &cmd)
		}
		if err == nil {
			_, err = a.Do(r.Context(), cmd)
		}
		if err != nil || op == monitor.RemoveWallet {
			return status, store.Wallet{Key: key, State: store.Removed}, err
		}
		w, err = a.Store.Wallet(r.Context(), key)
		return status, w, err
	})
}

func readReason(r *http.Request, into *monitor.Command) error {
	body, err := readBody[struct {
		Reason string `json:"reason"`
	}](r)
	into.Reason = body.Reason
	return err
}

func readSince(r *http.Request, into *monitor.Command) error {
	body, err := readBody[struct {
		Since string `json:"since"`
	}](r)
	into.Since = body.Since
	return err
}

func (a *API) reindexAll(r *http.Request) (status int, progress syncer.ReindexProgress, err error) {
	cmd := monitor.Command{Op: monitor.ReindexWallets, AllWallets: true}
	if err := readSince(r, &cmd); err != nil {
		return 0, progress, err
	}
	if _, err := a.Do(r.Context(), cmd); err != nil {
		return 0, progress, err
	}
	progress, err = a.Admin.ReindexProgress(r.Context(), nil)
	return http.StatusAccepted, progress, err
}

func (a *API) reindexProgress(r *http.Request) (int, syncer.ReindexProgress, error) {
	progress, err := a.Admin.ReindexProgress(r.Context(), nil)
	return http.StatusOK, progress, err
}
