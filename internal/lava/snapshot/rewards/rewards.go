// Package rewards snapshots what each Lava provider stood to be paid.
package rewards

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denom"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

// Name is the snapshotter's name in the config.
const Name = "provider_rewards"

// maxFailures is how many providers may fail before the rest are no longer asked.
const maxFailures = 10

//go:embed migrations
var migrations embed.FS

// Migrate creates the reward tables. The indexer's own must exist.
func Migrate(ctx context.Context, db *pg.DB) error {
	if err := denom.Migrate(ctx, db); err != nil {
		return err
	}
	return db.Migrate(ctx, "rewards", migrations)
}

// taker takes dates, and remembers between them what need not be asked twice.
type taker struct {
	db          *pg.DB
	node        *lcd.Client
	concurrency int

	// answered keeps the answers for dates that failed, by height and provider,
	// so that a retry asks only for the rest. Each costs the node a month's payout to simulate.
	answered map[int64]map[string][]reward
	bases    map[string]string // the base denom of each IBC denom met so far
}

// New returns a snapshotter that asks node about that many providers at once. A date is ok only if
// every provider answered.
func New(db *pg.DB, node *lcd.Client, concurrency int) snapshot.Snapshotter {
	s := &taker{db: db, node: node, concurrency: concurrency, answered: map[int64]map[string][]reward{}, bases: map[string]string{}}
	return snapshot.Snapshotter{
		Name:    Name,
		Source:  node.URL(),
		Migrate: func(ctx context.Context) error { return Migrate(ctx, db) },
		Take:    s.take,
		Refresh: func(ctx context.Context) error { return denom.RefreshPriced(ctx, db) },
		StoredSQL: `
		SELECT to_char(snapshot_date, 'YYYY-MM-DD'), block_height, status = 'ok', status = 'ok' AND complete,
		       CASE WHEN status <> 'ok' THEN coalesce(error, status)
		            WHEN complete THEN '' ELSE 'taken by lava-indexer, so providers may be missing' END
		FROM provider_rewards_snapshots`,
	}
}

func (s *taker) take(ctx context.Context, slot snapshot.Slot) (snapshot.Save, error) {
	block, err := s.node.Nearest(ctx, slot.At)
	if err != nil {
		return nil, err
	}
	rows, err := s.fetch(ctx, block)
	if err != nil {
		return saveFailure(slot, block, len(s.answered[block.Height]), err), err
	}
	if err := addNames(ctx, s.db, rows); err != nil {
		return nil, err
	}
	delete(s.answered, block.Height)
	return saveRows(slot, block, rows), nil
}

func (s *taker) fetch(ctx context.Context, block lcd.Block) (*table, error) {
	providers, err := s.providers(ctx, block)
	if err != nil {
		return nil, err
	}
	if err := s.askAll(ctx, block.Height, providers); err != nil {
		return nil, err
	}
	return s.resolve(ctx, s.answered[block.Height])
}

// askAll fills s.answered for a height.
func (s *taker) askAll(ctx context.Context, height int64, providers []string) error {
	if s.answered[height] == nil {
		s.answered[height] = map[string][]reward{}
	}
	var (
		mu       sync.Mutex
		answers  = s.answered[height]
		failures int
		first    error // the first failure
		group    errgroup.Group
	)
	group.SetLimit(s.concurrency)
	for _, provider := range providers {
		mu.Lock()
		_, known := answers[provider]
		tooManyFailed := failures >= maxFailures
		mu.Unlock()
		if known || tooManyFailed {
			continue
		}
		group.Go(func() error {
			var rewards []reward
			err := panics.Run(func() (err error) {
				rewards, err = s.ask(ctx, height, provider)
				return err
			})
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				answers[provider] = rewards
			} else {
				failures++
				first = cmp.Or(first, fmt.Errorf("%s: %w", provider, err))
			}
			return nil
		})
	}
	_ = group.Wait() // failures are counted above
	if first != nil {
		return fmt.Errorf("%d/%d providers failed to fetch: %w", len(providers)-len(answers), len(providers), first)
	}
	return nil
}

// ask returns no rewards, and no error, for an address that is not a provider at that height.
func (s *taker) ask(ctx context.Context, height int64, provider string) (rewards []reward, err error) {
	// The trailing slash is part of the route: it leaves the delegator empty.
	q := lcd.Query{Path: "/lavanet/lava/subscription/estimated_provider_rewards/" + provider + "/", Height: height, Absent: nothingToClaim}
	err = s.node.Get(ctx, q, func(body []byte) (err error) {
		rewards, err = parseEstimate(body, height)
		return err
	})
	if errors.Is(err, lcd.ErrAbsent) {
		return nil, nil
	}
	return rewards, err
}
