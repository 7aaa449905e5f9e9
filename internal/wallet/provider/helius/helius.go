// Package helius reads Solana history from Helius's enhanced transactions. The
// same host is a Solana node, which supplies what those leave out and answers everything else.
package helius

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/solanarpc"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const pageSize = 100

// Type returns the provider type "helius".
func Type() provider.Type {
	return provider.Type{
		Name: "helius", URL: "https://mainnet.helius-rpc.com", RateLimit: 2, Serves: solanarpc.Serves,
		Connect: func(conn provider.Conn) provider.Source {
			if conn.Spec.APIKey != "" {
				conn.Client.Query = url.Values{"api-key": {conn.Spec.APIKey}}
			}
			h := &helius{solanarpc.NewNode(conn.Client), conn.Client}
			return provider.Source{Quality: wallet.Exact, Historian: h, Balancer: h, Counter: h, ListsAll: true}
		},
	}
}

type helius struct {
	*solanarpc.Node
	client wire.Client
}

type transaction struct {
	Signature string      `json:"signature"`
	Slot      wire.Scalar `json:"slot"`
	Time      wire.Scalar `json:"timestamp"`
	Fee       wire.Scalar `json:"fee"`
	FeePayer  string      `json:"feePayer"`
	Accounts  []struct {
		Account  string        `json:"account"`
		Lamports wire.Scalar   `json:"nativeBalanceChange"`
		Tokens   []tokenChange `json:"tokenBalanceChanges"`
	} `json:"accountData"`
}

type tokenChange struct {
	Owner   string `json:"userAccount"`
	Account string `json:"tokenAccount"`
	Mint    string `json:"mint"`
	Raw     struct {
		Amount   wire.Scalar `json:"tokenAmount"`
		Decimals wire.Scalar `json:"decimals"`
	} `json:"rawTokenAmount"`
}

func (h *helius) History(ctx context.Context, b *provider.Batch) ([]provider.Step, error) {
	if err := h.AddOpenAccounts(ctx, b); err != nil {
		return nil, err
	}
	query := url.Values{
		"sort-order": {"asc"}, "commitment": {"finalized"}, "limit": {strconv.Itoa(pageSize)}, "token-accounts": {"all"},
		"gte-slot": {strconv.FormatInt(b.Range.From, 10)}, "lte-slot": {strconv.FormatInt(b.Range.To, 10)},
	}
	var last int64
	own := map[string]bool{b.Wallet: true}
	for _, account := range b.Accounts {
		own[account] = true
	}
	listed := b.Range.From - 1
	list := func(ctx context.Context) (int64, error) {
		rows, err := wire.Fetch[*[]transaction](ctx, h.client,
			fleet.Request{Path: "/v0/addresses/" + b.Wallet + "/transactions", Query: query, Explain: explain})
		switch {
		case err != nil:
			return 0, err
		case rows == nil:
			return 0, fleet.Faultf(fleet.BadReply, "the history is null")
		case len(*rows) == 0: // a short page need not be the last
			listed = b.Range.To
			return listed, nil
		}
		for _, row := range *rows {
			slot, hash := b.Ascending(&last, row.Slot), b.Hash(row.Signature)
			if !b.Has(hash) {
				row.apply(b, b.Tx(hash, slot, wallet.NoIndex, b.Unix("timestamp", row.Time)), own)
			}
			query.Set("after-signature", hash)
		}
		listed = last - 1
		return listed, nil
	}
	return []provider.Step{list, h.Omissions(b, &listed, own)}, nil
}

// apply reads the balance changes, never the lists of transfers, which are
// floats and miss direct moves of lamports. Own holds the wallet and its token accounts.
func (t *transaction) apply(b *provider.Batch, tx *wallet.Tx, own map[string]bool) {
	if len(t.Accounts) == 0 {
		b.Failf("transaction %s has no accountData", tx.Hash)
	}
	if b.Address(t.FeePayer) == b.Wallet {
		tx.Fee = b.Amount("fee", t.Fee)
		tx.Change(b.Network.Coin(), tx.Fee)
	}
	for _, entry := range t.Accounts {
		for _, change := range entry.Tokens {
			if change.Owner != b.Wallet {
				continue
			}
			solanarpc.ChangeToken(tx, b.Asset(change.Mint, change.Raw.Decimals, ""), b.Signed("tokenAmount", change.Raw.Amount))
			if !own[change.Account] {
				own[change.Account], b.Accounts = true, append(b.Accounts, b.Address(change.Account))
			}
		}
	}
	// An owner is named only beside a token change, so the rent of an empty
	// account is recognised only if the account is remembered.
	for _, entry := range t.Accounts {
		if own[entry.Account] {
			tx.Change(b.Network.Coin(), b.Signed("nativeBalanceChange", entry.Lamports))
		}
	}
}

func explain(status int, body []byte) *fleet.Fault {
	var reply struct {
		Error wire.RPCError `json:"error"`
	}
	if status == http.StatusTooManyRequests && wire.Mentions(string(body), "max usage") {
		return wire.OutOfQuota(string(body))
	}
	if status == http.StatusUnauthorized || json.Unmarshal(body, &reply) != nil || reply.Error.Message == "" {
		return nil
	}
	return fleet.Faultf(fleet.ClassOfStatus(status), "http %d: %s", status, reply.Error.Message)
}
