package live

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

var (
	errNoWallets  = fmt.Errorf("wallets are %w; add a wallets section to the config", monitor.ErrUnavailable)
	errNoDatabase = fmt.Errorf("the database is %w", monitor.ErrUnavailable)
)

// orStarting returns why a source is missing, unless it may yet be plugged in.
func (m *Monitor) orStarting(missing error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.state == monitor.Starting {
		return monitor.ErrStarting
	}
	return missing
}

// Coverage implements monitor.Monitor.
func (m *Monitor) Coverage(context.Context) ([]monitor.Coverage, error) {
	if shared := m.costly.Load(); shared != nil {
		return shared.coverage, nil
	}
	if blocks := m.plugged().blocks; blocks != nil {
		return blocks.Coverage(), nil
	}
	return nil, nil
}

// Inspect implements monitor.Monitor.
func (m *Monitor) Inspect(ctx context.Context, q monitor.InspectQuery) (monitor.Inspection, error) {
	database := m.plugged().database
	if database == nil {
		return monitor.Inspection{}, m.orStarting(errNoDatabase)
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	found, err := database.Inspect(pg.AsReader(ctx), q)
	return found, m.redact(err)
}

// DeadLetters implements monitor.Monitor.
func (m *Monitor) DeadLetters(ctx context.Context, q monitor.DeadQuery) (monitor.DeadPage, error) {
	page, err := m.Dead.Page(pg.AsReader(ctx), q)
	return page, m.redact(err)
}

// Benchmark implements monitor.Monitor.
func (m *Monitor) Benchmark(context.Context) (monitor.Benchmark, error) {
	if benchmark := m.plugged().benchmark; benchmark != nil {
		return benchmark.Benchmark(), nil
	}
	return monitor.Benchmark{}, m.orStarting(fmt.Errorf("the benchmark is %w: it reads no node", monitor.ErrUnavailable))
}

// Data implements monitor.Monitor.
func (m *Monitor) Data(ctx context.Context) (monitor.Data, error) {
	data, err := m.data.get(ctx)
	return data, m.redact(err)
}

func (m *Monitor) readData(ctx context.Context) (monitor.Data, error) {
	var data monitor.Data
	for _, add := range m.plugged().data {
		if err := add(ctx, &data); err != nil {
			return monitor.Data{}, err
		}
	}
	return data, nil
}

// Wallets implements monitor.Monitor.
func (m *Monitor) Wallets(ctx context.Context, q monitor.WalletQuery) (monitor.WalletPage, error) {
	wallets := m.plugged().wallets
	if wallets == nil {
		return monitor.WalletPage{}, m.orStarting(errNoWallets)
	}
	if err := checkPage(q.Offset, q.Limit); err != nil {
		return monitor.WalletPage{}, err
	}
	page, err := wallets.Wallets(pg.AsReader(ctx), q)
	return page, m.redact(err)
}

// Wallet implements monitor.Monitor.
func (m *Monitor) Wallet(ctx context.Context, key monitor.WalletKey) (monitor.WalletDetail, error) {
	wallets := m.plugged().wallets
	if wallets == nil {
		return monitor.WalletDetail{}, m.orStarting(errNoWallets)
	}
	detail, err := wallets.Wallet(pg.AsReader(ctx), key)
	return detail, m.redact(err)
}

// Logs implements monitor.Monitor.
func (m *Monitor) Logs(_ context.Context, q monitor.LogQuery) (monitor.LogPage, error) {
	lines := m.log.Ring.After(q.After)
	page := monitor.LogPage{File: m.log.File()}
	for _, l := range lines[:min(len(lines), monitor.MaxPage)] {
		line := monitor.LogLine{Seq: l.Seq, At: l.Time, Level: l.Level, Message: l.Message}
		for _, f := range l.Fields {
			line.Fields = append(line.Fields, monitor.LogField(f))
		}
		page.Lines = append(page.Lines, line)
	}
	return page, nil
}

func checkPage(offset, limit int) error {
	if offset < 0 || limit < 0 || limit > monitor.MaxPage {
		return fmt.Errorf("%w: want an offset of 0 or more and a limit from 0 to %d", monitor.ErrInvalid, monitor.MaxPage)
	}
	return nil
}
