// Package relaypayment stores lava_relay_payment events in relay_payments,
// and keeps their daily rollup, mv_relay_daily.
package relaypayment

import (
	"context"
	"embed"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// Name is the handler's name and the type of its events.
const Name = "lava_relay_payment"

//go:embed migrations/*.sql
var migrations embed.FS

// Handler implements events.Handler and events.Rollup.
type Handler struct{ table events.Table }

// New returns the handler.
func New() *Handler {
	return &Handler{events.Table{
		Name: "relay_payments",
		Columns: []events.Column{
			{Name: "provider_id", Type: events.Dictionary, Dict: 0}, {Name: "chain_id", Type: events.Dictionary, Dict: 1},
			{Name: "cu", Type: events.Integer}, {Name: "relay_number", Type: events.Integer32},
			{Name: "qos_avail", Type: events.Real}, {Name: "qos_latency", Type: events.Real}, {Name: "qos_sync", Type: events.Real},
			{Name: "ex_qos_avail", Type: events.Real}, {Name: "ex_qos_latency", Type: events.Real}, {Name: "ex_qos_sync", Type: events.Real},
		},
		Dicts: []*dictionary.Dict{Providers(), Chains()},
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
func (*Handler) Setup(ctx context.Context, db *pg.DB) error {
	return db.Migrate(ctx, "payments", migrations)
}

// Providers returns the dictionary of provider addresses.
func Providers() *dictionary.Dict { return dictionary.New("providers", "addr") }

// Chains returns the dictionary of spec ids.
func Chains() *dictionary.Dict { return dictionary.New("chains", "name") }
