package lava

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/readable"
)

const (
	monikersFresh   = time.Hour
	monikersRetry   = 10 * time.Second // while none is known; it doubles
	monikersTimeout = 30 * time.Second
	// maxMoniker is the chain's own limit.
	maxMoniker = 70
)

// Monikers knows what providers call themselves. It finds out only while somebody is asking.
type Monikers struct {
	DB        *pg.DB
	Tables    func(context.Context, pg.Querier) ([]readable.Table, error)
	Snapshots *Snapshots // whose REST node it asks
	Log       *slog.Logger

	known  atomic.Pointer[map[string]string]
	wanted atomic.Bool
}

// Label fills in the monikers that are known by now.
func (m *Monikers) Label(providers []monitor.Usage) {
	m.wanted.Store(true)
	if known := m.known.Load(); known != nil {
		for i, p := range providers {
			providers[i].Moniker = text.Clip((*known)[p.Name], maxMoniker)
		}
	}
}

// Run keeps the monikers current until ctx ends.
func (m *Monikers) Run(ctx context.Context) error {
	retry := monikersRetry
	for {
		pause := time.Second
		wanted := m.wanted.Swap(false)
		if wanted {
			pause = monikersFresh
			anyKnown := m.refresh(ctx)
			if !anyKnown {
				pause = retry
				retry = min(2*retry, monikersFresh)
			}
		}
		if err := sleep.For(ctx, pause); err != nil {
			return nil
		}
	}
}

// refresh prefers the node's word to the stored events', and reports whether it has any.
func (m *Monikers) refresh(ctx context.Context) bool {
	timed, cancel := context.WithTimeout(pg.AsReader(ctx), monikersTimeout)
	defer cancel()
	found := map[string]string{}
	if known := m.known.Load(); known != nil {
		maps.Copy(found, *known)
	}
	err := errors.Join(m.fromTables(timed, found), m.fromNode(timed, found))
	if err != nil && ctx.Err() == nil {
		m.Log.Info("the providers' monikers are not all known", "reason", err)
	}
	m.known.Store(&found)
	return len(found) > 0
}

// fromTables reads every declared table that has both columns, as the example lava_stakes does.
func (m *Monikers) fromTables(ctx context.Context, into map[string]string) error {
	tables, err := m.Tables(ctx, m.DB.Pool)
	for _, t := range tables {
		if t.Place("provider") < 0 || t.Place("moniker") < 0 {
			continue
		}
		rows, _ := m.DB.Pool.Query(ctx, fmt.Sprintf(`SELECT DISTINCT ON (1) provider::text, moniker::text FROM (%s) AS named
			WHERE provider IS NOT NULL AND moniker::text <> '' ORDER BY 1, block_height DESC`, t.Select()))
		var provider, moniker string
		_, failed := pgx.ForEachRow(rows, []any{&provider, &moniker}, func() error {
			into[provider] = moniker
			return nil
		})
		err = errors.Join(err, failed)
	}
	return err
}

func (m *Monikers) fromNode(ctx context.Context, into map[string]string) error {
	node := m.Snapshots.node.Load()
	if node == nil {
		return nil
	}
	return node.Get(ctx, lcd.Query{Path: "/lavanet/lava/epochstorage/provider_metadata/"}, func(body []byte) error {
		var reply struct {
			MetaData []struct {
				Provider    string
				Description struct{ Moniker string }
			}
		}
		err := json.Unmarshal(body, &reply)
		for _, entry := range reply.MetaData {
			if entry.Description.Moniker != "" {
				into[entry.Provider] = entry.Description.Moniker
			}
		}
		return err
	})
}
