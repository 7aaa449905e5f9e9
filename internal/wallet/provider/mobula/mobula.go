// Package mobula finds EVM transactions in Mobula's wallet activity, and reads
// balances from its portfolio. Its swap amounts are floats and it does not say
// who paid a fee, so another provider reads what it finds.
package mobula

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

const (
	pageSize   = 100
	nativeMark = "0xeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee"
)

// Type returns the provider type "mobula".
func Type() provider.Type {
	return provider.Type{
		Name: "mobula", URL: "https://api.mobula.io/api", RateLimit: 1, Serves: wallet.Chain.IsEVM,
		Connect: func(conn provider.Conn) provider.Source {
			m := &mobula{conn.Client, conn.Network}
			m.client.Header = http.Header{"Authorization": {conn.Spec.APIKey}}
			return provider.Source{Quality: wallet.Approximate, Finder: m, Balancer: m, ListsAll: true}
		},
	}
}

type mobula struct {
	client  wire.Client
	network *wallet.Network
}

type activity struct {
	Rows     *[]transaction `json:"data"`
	Backfill string         `json:"backfillStatus"`
}

func (a *activity) Fault() *fleet.Fault {
	switch {
	case a.Backfill != "" && a.Backfill != "processed":
		return fleet.Faultf(fleet.Behind, "it is still gathering this wallet's history (%s)", a.Backfill)
	case a.Rows == nil:
		return fleet.Faultf(fleet.BadReply, "the activity has no data")
	}
	return nil
}

type transaction struct {
	Hash    string      `json:"txHash"`
	Time    wire.Scalar `json:"txDateMs"`
	Actions []struct {
		Model string      `json:"model"`
		Type  string      `json:"transferType"`
		Raw   wire.Scalar `json:"transferRawAmount"`
		// "In" is what the wallet received.
		AssetIn   asset       `json:"swapAssetIn"`
		AssetOut  asset       `json:"swapAssetOut"`
		AmountIn  wire.Scalar `json:"swapRawAmountIn"`
		AmountOut wire.Scalar `json:"swapRawAmountOut"`
	} `json:"actions"`
}

type asset struct {
	Contract string `json:"contract"`
}

func isNative(contract string) bool {
	return strings.EqualFold(contract, nativeMark) || contract == wallet.ZeroAddress
}

func (m *mobula) isCoin(a asset) bool {
	return isNative(a.Contract) || a.Contract != "" && strings.EqualFold(a.Contract, m.network.Wrapped)
}

func (m *mobula) Find(ctx context.Context, address string, from, to time.Time, limit int) ([]provider.Lead, error) {
	// The bounds are a millisecond wider, since nothing says whether they are included.
	query := url.Values{
		"wallet": {address}, "chainIds": {string(m.network.Chain)}, "order": {"asc"}, "limit": {strconv.Itoa(pageSize)},
		"filterSpam": {"false"}, "unlistedAssets": {"true"}, "backfillTransfers": {"true"},
		"from": {strconv.FormatInt(max(from.UnixMilli()-1, 0), 10)}, "to": {strconv.FormatInt(to.UnixMilli()+1, 10)},
	}
	c, seen := wire.Check{Chain: m.network.Chain}, map[string]bool{}
	var leads []provider.Lead
	for offset := 0; len(leads) <= limit && c.Err() == nil; {
		query.Set("offset", strconv.Itoa(offset))
		page, err := wire.Fetch[activity](ctx, m.client, fleet.Request{Path: "/2/wallet/activity", Query: query})
		if err != nil {
			return nil, err
		}
		// Nothing says that a short page is the last.
		if len(*page.Rows) == 0 {
			break
		}
		before := len(leads)
		for _, row := range *page.Rows {
			if lead := m.lead(&c, row); !seen[lead.Hash] {
				seen[lead.Hash], leads = true, append(leads, lead)
			}
		}
		offset += len(*page.Rows)
		if len(leads) == before && len(*page.Rows) == pageSize {
			c.Failf("the page at offset %d repeats an earlier one", offset)
		} else if len(leads) == before {
			break
		}
	}
	return leads, c.Err()
}

func (m *mobula) lead(c *wire.Check, row transaction) provider.Lead {
	lead := provider.Lead{
		Hash: c.Hash(row.Hash), Time: time.UnixMilli(c.Int("txDateMs", row.Time)), Received: new(big.Int), Sent: new(big.Int),
	}
	swapped := new(big.Int)
	rough := func(amount wire.Scalar) *big.Int {
		units, _ := c.Units("an amount", amount, 0)
		return units
	}
	for _, action := range row.Actions {
		switch {
		case action.Model == "swap":
			if m.isCoin(action.AssetIn) {
				swapped.Add(swapped, rough(action.AmountIn))
			}
			if m.isCoin(action.AssetOut) {
				swapped.Sub(swapped, rough(action.AmountOut))
			}
		case action.Type == "NATIVE_IN":
			lead.Received.Add(lead.Received, rough(action.Raw))
		case action.Type == "NATIVE_OUT":
			lead.Sent.Add(lead.Sent, rough(action.Raw))
		}
	}
	// A swap's proceeds may be listed as a transfer as well.
	if lead.Received.Sign() == 0 && swapped.Sign() > 0 {
		lead.Received = swapped
	}
	return lead
}

type portfolio struct {
	Data struct {
		Assets *[]struct {
			Asset struct {
				Symbol string `json:"symbol"`
			} `json:"asset"`
			Holdings []struct {
				Address  string      `json:"address"`
				Chain    string      `json:"chainId"`
				Raw      wire.Scalar `json:"balanceRaw"`
				Decimals wire.Scalar `json:"decimals"`
			} `json:"contracts_balances"`
		} `json:"assets"`
	} `json:"data"`
}

func (m *mobula) Balances(ctx context.Context, address string, _ []string) ([]wallet.Balance, error) {
	chain := m.network.Chain
	reply, err := wire.Fetch[portfolio](ctx, m.client, fleet.Request{Path: "/1/wallet/portfolio", Query: url.Values{
		"wallet": {address}, "blockchains": {string(chain)}, "filterSpam": {"false"}, "unlistedAssets": {"true"},
	}})
	if err != nil {
		return nil, err
	}
	if reply.Data.Assets == nil {
		return nil, fleet.Faultf(fleet.BadReply, "the portfolio has no assets")
	}
	c := wire.Check{Chain: chain}
	var balances []wallet.Balance
	for _, entry := range *reply.Data.Assets {
		for _, held := range entry.Holdings {
			if on, _ := wallet.ParseChain(held.Chain); on != chain {
				continue
			}
			asset := m.network.Coin()
			if !isNative(held.Address) {
				asset = c.Asset(held.Address, held.Decimals, entry.Asset.Symbol)
			}
			amount, _ := c.Units("balanceRaw", held.Raw, 0)
			balances = append(balances, wallet.Balance{Asset: asset, Amount: amount})
		}
	}
	return balances, c.Err()
}
