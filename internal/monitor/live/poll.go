package live

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Counting the wallets reads every wallet and job, in every process. After a count the monitor
// rests for countRest times as long as it took, so that watching does not slow the work.
const (
	countRest    = 50
	maxCountRest = 20 * time.Second
)

// polled is what a status takes from the database, as last read.
type polled struct {
	away     string // why the database does not answer
	problems []monitor.Problem
	overview Overview
	dead     monitor.DeadCounts
	wallets  monitor.WalletSummary
	countDue time.Time
}

// poll keeps the last good value of whatever it cannot read.
func (m *Monitor) poll(ctx context.Context) {
	m.mu.Lock()
	src := m.sources
	next := m.polled
	m.mu.Unlock()
	next.away, next.problems = "", nil

	reading, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if src.database != nil {
		if err := src.database.Ping(reading); err != nil {
			next.away = m.redact(err).Error()
		}
	}
	if next.away == "" {
		m.readInto(reading, src, &next)
	}
	if ctx.Err() != nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.polled = next
}

func (m *Monitor) readInto(ctx context.Context, src sources, p *polled) {
	note := func(what string, err error) {
		if err != nil {
			p.problems = append(p.problems, monitor.Problem{
				Kind: monitor.FiguresUnread, Subject: what, Text: "cannot read " + what + ": " + err.Error(), Advice: "what is shown of them is old",
			})
		}
	}
	note("the dead letters", keep(ctx, &p.dead, m.Dead.Counts))
	if began := time.Now(); src.wallets != nil && !began.Before(p.countDue) {
		err := keep(ctx, &p.wallets, src.wallets.Summary)
		note("the wallets", err)
		if err == nil {
			p.countDue = began.Add(min(countRest*time.Since(began), maxCountRest))
		}
	}
	if src.database != nil {
		note("the database's figures", keep(ctx, &p.overview, src.database.Overview))
	}
}

func keep[T any](ctx context.Context, into *T, read func(context.Context) (T, error)) error {
	value, err := read(ctx)
	if err == nil {
		*into = value
	}
	return err
}
