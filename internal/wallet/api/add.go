package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// The limits of a bulk addition.
const (
	maxBulkBody    = 8 << 20
	maxBulkWallets = 10_000
)

// scalar is a JSON string, number or boolean, as it was written: a chain's name or id, or dollars.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if string(raw) != "null" {
		*s = scalar(strings.Trim(string(raw), `"`))
	}
	return nil
}

// particulars are all that is said of a new wallet but its address.
type particulars struct {
	Chain scalar `json:"chain"`
	Label string `json:"label"`
	Owner string `json:"owner"`
	Since string `json:"since"`
}

type newWallet struct {
	Wallet string `json:"wallet"`
	particulars
}

// entry checks the wallet, and takes what it leaves out from defaults.
func (w newWallet) entry(defaults particulars) (monitor.WalletEntry, store.Key, error) {
	entry := monitor.WalletEntry{
		WalletKey: monitor.WalletKey{Address: w.Wallet, Chain: string(cmp.Or(w.Chain, defaults.Chain))},
		Label:     cmp.Or(w.Label, defaults.Label), Owner: cmp.Or(w.Owner, defaults.Owner), Since: cmp.Or(w.Since, defaults.Since),
	}
	if w.Wallet == "" {
		return entry, store.Key{}, errors.New(`the wallet is missing: send {"wallet": ADDRESS, "chain": CHAIN}`)
	}
	addition, err := syncer.ParseEntry(entry)
	return entry, addition.Key, err
}

// addedWallet is a wallet, and what may be wrong with the request that added it.
type addedWallet struct {
	store.Wallet
	// Chains are given for a wallet that was added on all, and Wallet is then the one on the first.
	Chains  []wallet.Chain `json:"chains,omitempty"`
	Warning string         `json:"warning,omitempty"`
}

func (a *API) add(r *http.Request) (status int, w addedWallet, err error) {
	body, err := readBody[newWallet](r)
	if err != nil {
		return 0, w, err
	}
	entry, key, err := body.entry(particulars{})
	if err != nil {
		return 0, w, badRequest(err)
	}
	result, err := a.Do(r.Context(), monitor.Command{Op: monitor.AddWallet, Wallets: []monitor.WalletEntry{entry}})
	if err != nil {
		return 0, w, err
	}
	if syncer.MeansEveryChain(entry.Chain) {
		found, err := a.Store.Find(r.Context(), key.Wallet)
		if err != nil {
			return 0, w, err
		}
		for _, each := range found {
			w.Chains = append(w.Chains, each.Chain)
			key.Chain = w.Chains[0]
		}
	}
	w.Warning = wallet.ChecksumWarning(body.Wallet)
	w.Wallet, err = a.Store.Wallet(r.Context(), key)
	return createdIf(result), w, err
}

func createdIf(result monitor.Result) int {
	if result.Count > 0 {
		return http.StatusCreated
	}
	return http.StatusOK
}

type addedInBulk struct {
	Added   int64  `json:"added"`
	Tracked int64  `json:"already_tracked"`
	Warning string `json:"warning,omitempty"`
}

func (a *API) addInBulk(r *http.Request) (status int, added addedInBulk, err error) {
	body, err := readBodyUpTo[struct {
		Wallets []newWallet `json:"wallets"`
		particulars
	}](r, maxBulkBody)
	if err != nil {
		return 0, added, err
	}
	if n := len(body.Wallets); n == 0 || n > maxBulkWallets {
		return 0, added, badRequest(fmt.Errorf(`the body lists %d wallets: send {"wallets": [{"wallet": ADDRESS}, …]} with 1 to %d`, n, maxBulkWallets))
	}
	entries := make([]monitor.WalletEntry, len(body.Wallets))
	for i, w := range body.Wallets {
		entries[i], _, err = w.entry(body.particulars)
		if err != nil {
			return 0, added, badRequest(fmt.Errorf("nothing was added: wallets[%d]: %w", i, err))
		}
	}
	result, err := a.Do(r.Context(), monitor.Command{Op: monitor.AddWallet, Wallets: entries})
	return createdIf(result), addedInBulk{result.Count, result.Unchanged, result.Warning}, err
}

func readOwner(r *http.Request, into *monitor.Command) error {
	body, err := readBody[struct {
		Owner string `json:"owner"`
	}](r)
	into.Owner = body.Owner
	return err
}
