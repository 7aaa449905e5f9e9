// Package moralis reads EVM history and balances from Moralis's wallet API.
package moralis

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	pageSize        = "100"
	maxBalancePages = 100

	// Moralis advises this much time for a page of history, and smaller pages for large wallets.
	historyTimeout = 30 * time.Second
	smallPageSize  = "25"
)

// withoutInternal are the chains on which Moralis lacks the coin that contracts send:
// Cronos, Gnosis, Flow, Moonbeam and Moonriver, and some test networks.
var withoutInternal = []uint64{25, 100, 747, 1284, 1285, 545, 1287, 4002, 10200, 421614, 11155420}

// Type returns the provider type "moralis".
func Type() provider.Type {
	return provider.Type{
		Name: "moralis", URL: "https://deep-index.moralis.io/api/v2.2", RateLimit: 5, Serves: wallet.Chain.IsEVM,
		Connect: func(conn provider.Conn) provider.Source {
			m := &moralis{conn.Client, conn.Network, "0x" + strconv.FormatUint(conn.Network.Chain.ID(), 16)}
			m.client.Header = http.Header{"X-Api-Key": {conn.Spec.APIKey}}
			quality := provider.WithoutL1Fees(conn.Network)
			if slices.Contains(withoutInternal, conn.Network.Chain.ID()) {
				quality = wallet.NoInternal
			}
			return provider.Source{Quality: quality, Historian: m, Balancer: m, Counter: m, ListsAll: true}
		},
	}
}

type moralis struct {
	client  wire.Client
	network *wallet.Network
	chain   string
}

func get[T any](ctx context.Context, m *moralis, path string, query url.Values) (T, error) {
	query.Set("chain", m.chain)
	request := fleet.Request{Path: path, Query: query, Explain: explain}
	if strings.HasSuffix(path, "/history") {
		request.MinTimeout = historyTimeout
	}
	return wire.Fetch[T](ctx, m.client, request)
}

func explain(status int, body []byte) *fleet.Fault {
	switch said := string(body); {
	case status == http.StatusUnauthorized && wire.Mentions(said, "usage has been consumed"):
		return wire.OutOfQuota(said)
	case status == http.StatusGatewayTimeout || status == http.StatusRequestTimeout:
		return fleet.Faultf(fleet.Timeout, "http %d: it gave up", status)
	case status == http.StatusBadRequest && wire.Mentions(said, "chain must be", "invalid chain"):
		return fleet.Faultf(fleet.Unsupported, "it does not serve this chain: %s", said)
	}
	return nil
}

// page is a page of any list.
type page[T any] struct {
	Cursor string `json:"cursor"`
	Rows   *[]T   `json:"result"`
}

func (p *page[T]) Fault() *fleet.Fault {
	if p.Rows == nil {
		return fleet.Faultf(fleet.BadReply, "the page has no result")
	}
	return nil
}

// closest returns the indexed block nearest to a time, and whether it is before that time.
func (m *moralis) closest(ctx context.Context, t time.Time) (block int64, before bool, err error) {
	reply, err := get[struct {
		Block wire.Scalar `json:"block"`
		Time  wire.Scalar `json:"timestamp"`
	}](ctx, m, "/dateToBlock", url.Values{"date": {t.UTC().Format(time.RFC3339)}})
	if err != nil {
		return 0, false, err
	}
	var c wire.Check
	block, before = c.Int("block", reply.Block), c.Unix("timestamp", reply.Time).Before(t)
	return block, before, c.Err()
}

func (m *moralis) Head(ctx context.Context) (int64, error) {
	// The other route to the head is a node's, which may be ahead of the index.
	head, _, err := m.closest(ctx, time.Now())
	return head, err
}

func (m *moralis) BlockAt(ctx context.Context, t time.Time) (int64, error) {
	block, before, err := m.closest(ctx, t)
	if err != nil || !before {
		return block, err
	}
	head, err := m.Head(ctx)
	return min(block+1, head), err
}

func (m *moralis) Count(ctx context.Context, address string, _ int64) (int64, error) {
	stats, err := get[struct {
		Transactions struct {
			Total wire.Scalar `json:"total"`
		} `json:"transactions"`
	}](ctx, m, "/wallets/"+address+"/stats", url.Values{})
	return wire.Whole("the count of transactions", stats.Transactions.Total, err)
}

type holding struct {
	Token    string      `json:"token_address"`
	Symbol   string      `json:"symbol"`
	Decimals wire.Scalar `json:"decimals"`
	Balance  wire.Scalar `json:"balance"`
	Spam     wire.Scalar `json:"possible_spam"`
	Native   wire.Scalar `json:"native_token"`
}

func (m *moralis) Balances(ctx context.Context, address string, _ []string) ([]wallet.Balance, error) {
	c, query := wire.Check{Chain: m.network.Chain}, url.Values{"limit": {pageSize}}
	var balances []wallet.Balance
	for range maxBalancePages {
		reply, err := get[page[holding]](ctx, m, "/wallets/"+address+"/tokens", query)
		if err != nil {
			return nil, err
		}
		for _, h := range *reply.Rows {
			asset := m.network.Coin()
			if !h.Native.True() {
				asset = c.Asset(h.Token, h.Decimals, h.Symbol)
				asset.Spam = asset.Spam || h.Spam.True()
			}
			balances = append(balances, wallet.Balance{Asset: asset, Amount: c.Amount("balance", h.Balance)})
		}
		if reply.Cursor == "" {
			return balances, c.Err()
		}
		query.Set("cursor", reply.Cursor)
	}
	return nil, fleet.Faultf(fleet.TooLarge, "the wallet's tokens fill over %d pages", maxBalancePages)
}
