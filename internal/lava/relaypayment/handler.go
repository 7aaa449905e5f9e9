// Package relaypayment stores lava_relay_payment events in relay_payments,
// and keeps their daily rollup, mv_relay_daily.
package relaypayment

import (
	"context"
	"embed"
	"io/fs"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/store"
)

// Name is the handler's name and the type of its events.
const Name = "lava_relay_payment"

//go:embed migrations/*.sql
var migrations embed.FS

// The dictionaries of the table.
const (
	providers = iota
	chains
)

// Handler implements events.Handler and events.Rollup.
type Handler struct{ table events.Table }

// New returns the handler.
func New() *Handler {
	return &Handler{events.Table{
		Name: "relay_payments",
		Columns: []string{
			"provider_id", "chain_id", "cu", "relay_number",
			"qos_avail", "qos_latency", "qos_sync", "ex_qos_avail", "ex_qos_latency", "ex_qos_sync",
		},
		Dicts: []*store.Dict{providers: store.Providers(), chains: store.Chains()},
	}}
}

// Name implements events.Handler.
func (*Handler) Name() string { return Name }

// Filter implements events.Handler. Lava emits payments from a message handler alone,
// so blocks without transactions need not be read.
func (*Handler) Filter() cosmos.Filter { return cosmos.Filter{Types: []string{Name}} }

// Table implements events.Handler.
func (h *Handler) Table() events.Table { return h.table }

// Setup implements events.Handler.
func (*Handler) Setup(ctx context.Context, db *store.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	return db.Migrate(ctx, "payments", files)
}
