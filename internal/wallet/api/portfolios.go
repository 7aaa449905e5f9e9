package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// chosen returns the wallet in the path, or the wallets of the owner there.
func (a *API) chosen(r *http.Request) ([]store.Key, error) {
	if r.PathValue("owner") == "" {
		key, err := readKey(r)
		if err == nil {
			_, err = a.Store.Wallet(r.Context(), key)
		}
		return []store.Key{key}, err
	}
	owner, err := store.ParseOwner(r.PathValue("owner"))
	if err != nil {
		return nil, badRequest(err)
	}
	keys, err := a.Store.Owned(r.Context(), owner)
	if err == nil && len(keys) == 0 {
		return nil, refusal{fmt.Errorf("no wallet has the owner %q; see /api/owners", owner), http.StatusNotFound}
	}
	return keys, err
}

func (a *API) portfolio(r *http.Request) (status int, p store.Portfolio, err error) {
	keys, err := a.chosen(r)
	if err != nil {
		return 0, p, err
	}
	err = a.Store.View(r.Context(), func(tables store.Reader) (err error) {
		p, err = tables.Portfolio(r.Context(), keys)
		return err
	})
	return http.StatusOK, p, err
}

func (a *API) daily(r *http.Request) (status int, days store.Page[store.DailyValue], err error) {
	period, err := readPeriod(r.URL.Query())
	if err != nil {
		return 0, days, badRequest(err)
	}
	keys, err := a.chosen(r)
	if err == nil {
		days.Items, err = a.Store.DailyValues(r.Context(), keys, period)
	}
	return http.StatusOK, days, err
}

func (a *API) owners(r *http.Request) (status int, page store.Page[store.Owner], err error) {
	filter, err := store.ParseFilter(r.URL.Query().Get("q"), "", "")
	if err != nil {
		return 0, page, badRequest(err)
	}
	paging, err := readPaging(r)
	if err == nil {
		page, err = a.Store.Owners(r.Context(), filter, paging)
	}
	return http.StatusOK, page, err
}

func readChain(r *http.Request) (wallet.Chain, error) {
	if r.URL.Query().Get("chain") == "" {
		return "", nil
	}
	chain, err := wallet.ParseChain(r.URL.Query().Get("chain"))
	return chain, badRequest(err)
}

// rankings serves those of owners, or else of wallets.
func (a *API) rankings(owners bool) http.Handler {
	return serve(a, func(r *http.Request) (status int, page store.Page[store.Ranked], err error) {
		query := r.URL.Query()
		ranking := store.Ranking{Owners: owners, Period: query.Get("period")}
		ranking.MinTrades, err = strconv.ParseInt(cmp.Or(query.Get("min_trades"), "0"), 10, 64)
		if err != nil {
			return 0, page, badRequest(errors.New("min_trades is not a whole number"))
		}
		ranking.Chain, err = readChain(r)
		if err != nil {
			return 0, page, err
		}
		paging, err := readPaging(r)
		if err != nil {
			return 0, page, err
		}
		// A ranking begins with the best, so here a minus turns to the worst.
		paging.Order = store.ParseOrder(cmp.Or(query.Get("by"), "gain"))
		paging.Order.Descending = !paging.Order.Descending
		page, err = a.Store.Rankings(r.Context(), ranking, paging)
		return http.StatusOK, page, err
	})
}

func (a *API) signals(r *http.Request) (status int, page store.Page[store.ListedSignal], err error) {
	query := r.URL.Query()
	var among store.Among
	among.Chain, err = readChain(r)
	if err != nil {
		return 0, page, err
	}
	among.Owner, err = store.ParseOwner(query.Get("owner"))
	if err == nil && query.Get("wallet") != "" {
		var key store.Key
		key, err = store.ParseKey(query.Get("wallet"), query.Get("chain"))
		among.Wallet = key.Wallet
	}
	if err != nil {
		return 0, page, badRequest(err)
	}
	paging, err := readPaging(r)
	if err != nil {
		return 0, page, err
	}
	if query.Get("sort") == "" {
		paging.Order.Descending = true
	}
	page, err = a.Store.AllSignals(r.Context(), among, paging)
	return http.StatusOK, page, err
}
