package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	"github.com/basalt-indexer/basalt/internal/wallet/sync"
)

func (a *API) list(r *http.Request) (status int, page signals.Page[signals.Wallet], err error) {
	query := r.URL.Query()
	filter, err := signals.ParseFilter(query.Get("q"), query.Get("chain"), query.Get("state"))
	if err != nil {
		return 0, page, badRequest(err)
	}
	paging, err := readPaging(r)
	if err == nil {
		page, err = a.Store.Wallets(r.Context(), filter, paging)
	}
	return http.StatusOK, page, err
}

func (a *API) show(r *http.Request) (status int, w signals.Wallet, err error) {
	key, err := readKey(r)
	if err == nil {
		w, err = a.Store.Wallet(r.Context(), key)
	}
	return http.StatusOK, w, err
}

// paged serves one of a wallet's lists.
func paged[T any](a *API, list func(context.Context, signals.Key, signals.Paging) (signals.Page[T], error)) http.Handler {
	return serve(a, func(r *http.Request) (status int, page signals.Page[T], err error) {
		key, err := readKey(r)
		if err != nil {
			return 0, page, err
		}
		paging, err := readPaging(r)
		if err != nil {
			return 0, page, err
		}
		if page, err = list(r.Context(), key, paging); err == nil && len(page.Items) == 0 {
			_, err = a.Store.Wallet(r.Context(), key)
		}
		return http.StatusOK, page, err
	})
}

// chainName is a chain's name or id, as a JSON string or number.
type chainName string

func (c *chainName) UnmarshalJSON(raw []byte) error {
	if string(raw) != "null" {
		*c = chainName(strings.Trim(string(raw), `"`))
	}
	return nil
}

func (a *API) add(r *http.Request) (status int, w signals.Wallet, err error) {
	body, err := readBody[struct {
		Wallet string    `json:"wallet"`
		Chain  chainName `json:"chain"`
		Label  string    `json:"label"`
		Since  string    `json:"since"`
	}](r)
	if err != nil {
		return 0, w, err
	}
	if body.Wallet == "" {
		return 0, w, badRequest(errors.New(`the wallet is missing: send {"wallet": ADDRESS, "chain": CHAIN}`))
	}
	addition, err := sync.ParseAddition(body.Wallet, string(body.Chain), body.Label, body.Since)
	if err != nil {
		return 0, w, badRequest(err)
	}
	added, err := a.Admin.Add(r.Context(), []sync.Addition{addition})
	if err != nil {
		return 0, w, err
	}
	if status = http.StatusOK; len(added) > 0 {
		status = http.StatusCreated
	}
	w, err = a.Store.Wallet(r.Context(), addition.Key)
	return status, w, err
}

func (a *API) remove(r *http.Request) (int, signals.Wallet, error) {
	key, err := readKey(r)
	if err == nil {
		err = a.Admin.Remove(r.Context(), key)
	}
	return http.StatusOK, signals.Wallet{Key: key, State: signals.Removed}, err
}

// change serves a change to one wallet, and answers with the wallet.
func (a *API) change(status int, do func(*http.Request, signals.Key) error) http.Handler {
	return serve(a, func(r *http.Request) (_ int, w signals.Wallet, err error) {
		key, err := readKey(r)
		if err == nil {
			err = do(r, key)
		}
		if err == nil {
			w, err = a.Store.Wallet(r.Context(), key)
		}
		return status, w, err
	})
}

func (a *API) resync(r *http.Request, key signals.Key) error { return a.Admin.Resync(r.Context(), key) }

func (a *API) blacklist(r *http.Request, key signals.Key) error {
	body, err := readBody[struct {
		Reason string `json:"reason"`
	}](r)
	if err != nil {
		return err
	}
	return a.Admin.Blacklist(r.Context(), key, body.Reason)
}

func (a *API) unblacklist(r *http.Request, key signals.Key) error {
	return a.Admin.Unblacklist(r.Context(), key)
}

func readSince(r *http.Request) (time.Time, error) {
	body, err := readBody[struct {
		Since string `json:"since"`
	}](r)
	if err != nil {
		return time.Time{}, err
	}
	since, err := sync.ParseSince(body.Since)
	return since, badRequest(err)
}

func (a *API) reindex(r *http.Request, key signals.Key) error {
	since, err := readSince(r)
	if err == nil {
		err = a.Admin.CheckActive(r.Context(), key)
	}
	if err == nil {
		_, err = a.Admin.Reindex(r.Context(), []signals.Key{key}, nil, since)
	}
	return err
}

func (a *API) reindexAll(r *http.Request) (status int, progress sync.ReindexProgress, err error) {
	since, err := readSince(r)
	if err != nil {
		return 0, progress, err
	}
	if len(a.Chains) == 0 {
		return 0, progress, refusal{errors.New("this process has no wallets.providers: ask one that does"), http.StatusConflict}
	}
	if _, err = a.Admin.Reindex(r.Context(), nil, a.Chains, since); err == nil {
		progress, err = a.Admin.ReindexProgress(r.Context(), nil)
	}
	return http.StatusAccepted, progress, err
}

func (a *API) reindexProgress(r *http.Request) (int, sync.ReindexProgress, error) {
	progress, err := a.Admin.ReindexProgress(r.Context(), nil)
	return http.StatusOK, progress, err
}
