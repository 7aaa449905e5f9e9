package live

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// UsageSource reads the payments of one provider or chain.
type UsageSource func(ctx context.Context, q monitor.UsageQuery) (monitor.UsageHistory, error)

// SetExplorer plugs in the readers of the stored rows.
func (m *Monitor) SetExplorer(e monitor.Explorer, usage UsageSource) {
	m.plug(func(s *sources) {
		s.explorer = e
		s.usage = usage
	})
}

func explore[Answer any](ctx context.Context, m *Monitor, ask func(context.Context, sources) (Answer, error)) (answer Answer, err error) {
	from := m.plugged()
	if from.explorer == nil {
		return answer, m.orStarting(errNoDatabase)
	}
	timed, cancel := context.WithTimeout(pg.AsReader(ctx), readTimeout)
	defer cancel()
	answer, err = ask(timed, from)
	if err != nil && timed.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the database gave no answer within %v", readTimeout)
	}
	return answer, m.redact(err)
}

// UsageHistory implements monitor.Monitor.
func (m *Monitor) UsageHistory(ctx context.Context, q monitor.UsageQuery) (monitor.UsageHistory, error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.UsageHistory, error) { return s.usage(ctx, q) })
}

// Catalog implements monitor.Monitor.
func (m *Monitor) Catalog(ctx context.Context) (monitor.Catalog, error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.Catalog, error) { return s.explorer.Catalog(ctx) })
}

// Blocks implements monitor.Monitor.
func (m *Monitor) Blocks(ctx context.Context, after string) (monitor.Page[monitor.BlockSummary], error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.Page[monitor.BlockSummary], error) {
		return s.explorer.Blocks(ctx, after)
	})
}

// Block implements monitor.Monitor.
func (m *Monitor) Block(ctx context.Context, height int64) (monitor.Block, error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.Block, error) { return s.explorer.Block(ctx, height) })
}

// Transactions implements monitor.Monitor.
func (m *Monitor) Transactions(ctx context.Context, q monitor.TxQuery) (monitor.Page[monitor.TxSummary], error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.Page[monitor.TxSummary], error) {
		return s.explorer.Transactions(ctx, q)
	})
}

// Transaction implements monitor.Monitor.
func (m *Monitor) Transaction(ctx context.Context, key monitor.TxKey) (monitor.Tx, error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.Tx, error) { return s.explorer.Transaction(ctx, key) })
}

// Rows implements monitor.Monitor.
func (m *Monitor) Rows(ctx context.Context, q monitor.RowQuery) (monitor.RowPage, error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.RowPage, error) { return s.explorer.Rows(ctx, q) })
}

// Uptime implements monitor.Monitor.
func (m *Monitor) Uptime(ctx context.Context) (monitor.Uptime, error) {
	return explore(ctx, m, func(ctx context.Context, s sources) (monitor.Uptime, error) { return s.explorer.Uptime(ctx) })
}

// ValidatorDays implements monitor.Monitor.
func (m *Monitor) ValidatorDays(ctx context.Context, address string) ([]monitor.ValidatorDay, error) {
	return explore(ctx, m, func(ctx context.Context, s sources) ([]monitor.ValidatorDay, error) {
		return s.explorer.ValidatorDays(ctx, address)
	})
}
