package remote

import (
	"context"
	"net/http"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// The bodies of the routes whose methods take a bare value.
type (
	blocksQuery struct {
		After string `json:"after,omitempty"`
	}
	blockQuery struct {
		Height int64 `json:"height"`
	}
	validatorQuery struct {
		Address string `json:"address"`
	}
)

func handleExplorer(mux *http.ServeMux, m monitor.Monitor) {
	mux.Handle("GET "+Prefix+"catalog", get(m.Catalog))
	mux.Handle("GET "+Prefix+"uptime", get(m.Uptime))
	mux.Handle("POST "+Prefix+"transactions", post(m.Transactions))
	mux.Handle("POST "+Prefix+"transaction", post(m.Transaction))
	mux.Handle("POST "+Prefix+"rows", post(m.Rows))
	mux.Handle("POST "+Prefix+"usage-history", post(m.UsageHistory))
	mux.Handle("POST "+Prefix+"blocks", post(func(ctx context.Context, q blocksQuery) (monitor.Page[monitor.BlockSummary], error) {
		return m.Blocks(ctx, q.After)
	}))
	mux.Handle("POST "+Prefix+"block", post(func(ctx context.Context, q blockQuery) (monitor.Block, error) {
		return m.Block(ctx, q.Height)
	}))
	mux.Handle("POST "+Prefix+"validator-days", post(func(ctx context.Context, q validatorQuery) ([]monitor.ValidatorDay, error) {
		return m.ValidatorDays(ctx, q.Address)
	}))
}

// Catalog implements monitor.Monitor.
func (c *Client) Catalog(ctx context.Context) (monitor.Catalog, error) {
	return call[monitor.Catalog](ctx, c, http.MethodGet, "catalog", nil)
}

// Blocks implements monitor.Monitor.
func (c *Client) Blocks(ctx context.Context, after string) (monitor.Page[monitor.BlockSummary], error) {
	return ask[monitor.Page[monitor.BlockSummary]](ctx, c, "blocks", blocksQuery{after})
}

// Block implements monitor.Monitor.
func (c *Client) Block(ctx context.Context, height int64) (monitor.Block, error) {
	return ask[monitor.Block](ctx, c, "block", blockQuery{height})
}

// Transactions implements monitor.Monitor.
func (c *Client) Transactions(ctx context.Context, q monitor.TxQuery) (monitor.Page[monitor.TxSummary], error) {
	return ask[monitor.Page[monitor.TxSummary]](ctx, c, "transactions", q)
}

// Transaction implements monitor.Monitor.
func (c *Client) Transaction(ctx context.Context, key monitor.TxKey) (monitor.Tx, error) {
	return ask[monitor.Tx](ctx, c, "transaction", key)
}

// Rows implements monitor.Monitor.
func (c *Client) Rows(ctx context.Context, q monitor.RowQuery) (monitor.RowPage, error) {
	return ask[monitor.RowPage](ctx, c, "rows", q)
}

// Uptime implements monitor.Monitor.
func (c *Client) Uptime(ctx context.Context) (monitor.Uptime, error) {
	return call[monitor.Uptime](ctx, c, http.MethodGet, "uptime", nil)
}

// ValidatorDays implements monitor.Monitor.
func (c *Client) ValidatorDays(ctx context.Context, address string) ([]monitor.ValidatorDay, error) {
	return ask[[]monitor.ValidatorDay](ctx, c, "validator-days", validatorQuery{address})
}

// UsageHistory implements monitor.Monitor.
func (c *Client) UsageHistory(ctx context.Context, q monitor.UsageQuery) (monitor.UsageHistory, error) {
	return ask[monitor.UsageHistory](ctx, c, "usage-history", q)
}
