// Package bitquery reads EVM history from Bitquery's GraphQL API.
package bitquery

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

var networks = map[wallet.Chain]string{
	wallet.Ethereum: "eth", "evm:10": "optimism", "evm:56": "bsc", "evm:137": "matic", "evm:8453": "base", "evm:42161": "arbitrum",
}

// Type returns the provider type "bitquery". Its api_key is an access token.
func Type() provider.Type {
	return provider.Type{
		Name: "bitquery", URL: "https://streaming.bitquery.io/graphql", RateLimit: 0.5,
		Serves: func(chain wallet.Chain) bool { return networks[chain] != "" },
		Connect: func(conn provider.Conn) provider.Source {
			q := &bitquery{client: conn.Client, network: networks[conn.Network.Chain]}
			q.client.Header = http.Header{"Authorization": {"Bearer " + conn.Spec.APIKey}}
			return provider.Source{Quality: provider.WithoutL1Fees(conn.Network), Historian: q}
		},
	}
}

type bitquery struct {
	client  wire.Client
	network string
	archive atomic.Bool // set once the plan is known to reach back to the first block
}

// row is a row of any cube, with the fields that were asked for.
type row struct {
	Block struct {
		Number wire.Scalar
		Time   time.Time
	}
	Transaction struct {
		Hash  string
		Index wire.Scalar
	}
	Fee      struct{ SenderFee wire.Scalar }
	Transfer struct {
		Amount           wire.Scalar
		Sender, Receiver string
		Currency         struct {
			SmartContract, Symbol      string
			Decimals, Native, Fungible wire.Scalar
		}
	}
}

// reply names every cube "rows". Errors come with HTTP 200, at times beside partial data.
type reply struct {
	Data struct {
		EVM struct {
			Rows *[]row `json:"rows"`
		}
	} `json:"data"`
	Errors []struct {
		Message string `json:"message"`
	} `json:"errors"`
}

func (r *reply) Fault() *fleet.Fault {
	if len(r.Errors) == 0 {
		if r.Data.EVM.Rows == nil {
			return fleet.Faultf(fleet.BadReply, "the reply has neither rows nor errors")
		}
		return nil
	}
	switch said := r.Errors[0].Message; {
	case wire.Mentions(said, "points limit"):
		return wire.OutOfQuota(said)
	case wire.Mentions(said, "temporarily blocked", "too many", "rate limit"):
		return &fleet.Fault{Class: fleet.RateLimited, Detail: said, RetryAfter: 5 * time.Second}
	case wire.Mentions(said, "your plan", "access restricted"):
		return fleet.Faultf(fleet.Unsupported, "%s", said)
	default:
		return fleet.Faultf(fleet.ServerError, "%s", said)
	}
}

// rows queries one cube. Only numbers, times and checked addresses reach the query's text.
func (q *bitquery) rows(ctx context.Context, dataset, cube string) ([]row, error) {
	body, err := json.Marshal(struct {
		Query string `json:"query"`
	}{fmt.Sprintf("{ EVM(dataset: %s, network: %s) { rows: %s } }", dataset, q.network, strings.Join(strings.Fields(cube), " "))})
	if err != nil {
		return nil, fleet.Abort(err)
	}
	answer, err := wire.Fetch[reply](ctx, q.client, fleet.Request{Body: body})
	if err != nil {
		return nil, err
	}
	return *answer.Data.EVM.Rows, nil
}

func (q *bitquery) Head(ctx context.Context) (int64, error) {
	return q.endBlock(ctx, "realtime", "descending")
}

// endBlock returns the block that comes first in a dataset, in the given order.
func (q *bitquery) endBlock(ctx context.Context, dataset, order string) (int64, error) {
	rows, err := q.rows(ctx, dataset, `Blocks(limit: {count: 1}, orderBy: {`+order+`: Block_Number}) { Block { Number } }`)
	if len(rows) == 0 {
		rows = make([]row, 1)
	}
	return wire.Whole("the block number", rows[0].Block.Number, err)
}

func (q *bitquery) BlockAt(ctx context.Context, t time.Time) (int64, error) {
	rows, err := q.rows(ctx, "combined", fmt.Sprintf(
		`Blocks(where: {Block: {Time: {since: %q}}}, limit: {count: 1}, orderBy: {ascending: Block_Number}) { Block { Number } }`,
		t.UTC().Format(time.RFC3339)))
	if err != nil {
		return 0, err
	}
	if len(rows) == 0 {
		return q.Head(ctx)
	}
	block, err := wire.Whole("the block at a time", rows[0].Block.Number, nil)
	if err != nil {
		return 0, err
	}
	// For a time before all that it holds, it names its oldest block.
	return block, q.checkHolds(ctx, block-1)
}

// checkHolds fails if the plan's history starts after a block. Bitquery itself just returns fewer rows.
func (q *bitquery) checkHolds(ctx context.Context, block int64) error {
	if q.archive.Load() {
		return nil
	}
	oldest, err := q.endBlock(ctx, "combined", "ascending")
	switch {
	case err != nil:
		return err
	case oldest <= 1:
		q.archive.Store(true)
	case oldest > block:
		return fleet.Faultf(fleet.Pruned, "the plan's history starts at block %d: add another provider, or ask for less history", oldest)
	}
	return nil
}
