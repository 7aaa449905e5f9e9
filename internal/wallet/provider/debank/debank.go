// Package debank finds EVM transactions in DeBank's history, and reads its
// balances. The history has floats and no block numbers, so another provider
// reads what it finds.
package debank

import (
	"context"
	"math/big"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const pageSize = 20

// chainIDs are also the token ids of the chains' native coins.
var chainIDs = map[wallet.Chain]string{
	wallet.Ethereum: "eth", "evm:10": "op", "evm:56": "bsc", "evm:100": "xdai", "evm:137": "matic",
	"evm:8453": "base", "evm:42161": "arb", "evm:43114": "avax", "evm:59144": "linea",
}

// Type returns the provider type "debank".
func Type() provider.Type {
	return provider.Type{
		Name: "debank", URL: "https://pro-openapi.debank.com/v1", RateLimit: 100,
		Serves: func(chain wallet.Chain) bool { return chainIDs[chain] != "" },
		Connect: func(conn provider.Conn) provider.Source {
			d := &debank{conn.Client, conn.Network, chainIDs[conn.Network.Chain]}
			d.client.Header = http.Header{"Accesskey": {conn.Spec.APIKey}}
			return provider.Source{Quality: wallet.Approximate, Finder: d, Balancer: d, ListsAll: true}
		},
	}
}

type debank struct {
	client  wire.Client
	network *wallet.Network
	chain   string
}

func get[T any](ctx context.Context, d *debank, path, address string, query url.Values) (T, error) {
	query.Set("id", address)
	query.Set("chain_id", d.chain)
	return wire.Fetch[T](ctx, d.client, fleet.Request{Path: path, Query: query, Explain: func(status int, body []byte) *fleet.Fault {
		if status == http.StatusForbidden {
			return wire.OutOfQuota(string(body))
		}
		return nil
	}})
}

type history struct {
	Rows *[]row `json:"history_list"`
}

func (h *history) Fault() *fleet.Fault {
	if h.Rows == nil {
		return fleet.Faultf(fleet.BadReply, "the reply has no history_list")
	}
	return nil
}

type row struct {
	Hash     string      `json:"id"`
	Part     wire.Scalar `json:"idx"` // a transaction may take several rows
	Time     wire.Scalar `json:"time_at"`
	Sends    []leg       `json:"sends"`
	Receives []leg       `json:"receives"`
}

type leg struct {
	Token  string      `json:"token_id"`
	Amount wire.Scalar `json:"amount"`
}

// Find goes back in time. Each page starts again at the last one's oldest
// second, since the transactions of one second can straddle two pages.
func (d *debank) Find(ctx context.Context, address string, from, to time.Time, limit int) ([]provider.Lead, error) {
	type part struct {
		hash  string
		index wire.Scalar
	}
	c, seen, position := wire.Check{Chain: d.network.Chain}, map[part]bool{}, map[string]int{}
	var leads []provider.Lead
	for before := to.Unix() + 1; len(leads) <= limit; {
		page, err := get[history](ctx, d, "/user/history_list", address,
			url.Values{"start_time": {strconv.FormatInt(before, 10)}, "page_count": {strconv.Itoa(pageSize)}})
		if err != nil {
			return nil, err
		}
		oldest := before
		for _, row := range *page.Rows {
			seconds, _ := c.Units("time_at", row.Time, 0)
			hash, at := c.Hash(row.Hash), c.Unix("time_at", wire.Scalar(seconds.String()))
			oldest = min(oldest, at.Unix())
			if at.Before(from) || seen[part{hash, row.Part}] {
				continue
			}
			if _, known := position[hash]; !known {
				position[hash], leads = len(leads), append(leads, provider.Lead{Hash: hash, Time: at, Received: new(big.Int), Sent: new(big.Int)})
			}
			seen[part{hash, row.Part}] = true
			d.addCoin(&c, leads[position[hash]].Received, row.Receives)
			d.addCoin(&c, leads[position[hash]].Sent, row.Sends)
		}
		switch {
		case c.Err() != nil || oldest == before || oldest < from.Unix():
			return leads, c.Err()
		case oldest+1 < before:
			before = oldest + 1
		case len(*page.Rows) < pageSize: // which need not be the last page
			before = oldest
		default:
			return nil, fleet.Faultf(fleet.Unsupported, "it cannot page through %d or more transactions in one second (at %d)", pageSize, oldest)
		}
	}
	return leads, c.Err()
}

func (d *debank) addCoin(c *wire.Check, sum *big.Int, legs []leg) {
	for _, leg := range legs {
		if leg.Token == d.chain || strings.EqualFold(leg.Token, d.network.Wrapped) {
			units, _ := c.Units("amount", leg.Amount, d.network.Decimals)
			sum.Add(sum, units)
		}
	}
}

type holding struct {
	Token    string      `json:"id"`
	Symbol   string      `json:"symbol"`
	Decimals wire.Scalar `json:"decimals"`
	Rough    wire.Scalar `json:"raw_amount"`
	Exact    wire.Scalar `json:"raw_amount_hex_str"`
	Scam     wire.Scalar `json:"is_scam"`
}

func (d *debank) Balances(ctx context.Context, address string, _ []string) ([]wallet.Balance, error) {
	holdings, err := get[[]holding](ctx, d, "/user/token_list", address, url.Values{"is_all": {"true"}})
	if err != nil {
		return nil, err
	}
	c := wire.Check{Chain: d.network.Chain}
	balances := make([]wallet.Balance, len(holdings))
	for i, h := range holdings {
		held := &balances[i]
		held.Asset = d.network.Coin()
		if h.Token != d.chain {
			held.Asset = c.Asset(h.Token, h.Decimals, h.Symbol)
			held.Spam = held.Spam || h.Scam.True()
		}
		if h.Exact != "" {
			held.Amount = c.Amount("raw_amount_hex_str", h.Exact)
		} else {
			held.Amount, _ = c.Units("raw_amount", h.Rough, 0)
		}
	}
	return balances, c.Err()
}
