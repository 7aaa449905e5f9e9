package rewards

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/timeline"
)

// earningPeriod is twice the month of relays that an estimate pays for.
const earningPeriod = 62 * 24 * time.Hour

// address keeps text from the chain from changing the route that it is put into.
var address = regexp.MustCompile(`^[A-Za-z0-9@_]{1,200}$`)

// providers lists everyone who may have rewards at a block: those whom the chain
// lists there, and those in the providers table.
func (s *taker) providers(ctx context.Context, block lcd.Block) ([]string, error) {
	all, err := s.listed(ctx, block.Height)
	if fleet.ClassOf(err) == fleet.Unsupported {
		err = s.requirePayments(ctx, block)
	} else if err == nil && len(all) == 0 {
		// State from before Lava kept this list has an empty one, and no rewards for anybody.
		err = hopeless.Errorf("the node lists none at height %d, so it cannot estimate that far back; "+
			"raise provider_rewards.earliest_date", block.Height)
	}
	if err != nil {
		return nil, fmt.Errorf("list the providers: %w", err)
	}
	rows, _ := s.db.Pool.Query(ctx, `SELECT addr FROM providers`)
	paid, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	all = append(all, slices.DeleteFunc(paid, func(p string) bool { return !address.MatchString(p) })...)
	slices.Sort(all)
	return slices.Compact(all), nil
}

func (s *taker) listed(ctx context.Context, height int64) (providers []string, err error) {
	err = s.node.Get(ctx, lcd.Query{Path: "/lavanet/lava/epochstorage/provider_metadata/", Height: height}, func(body []byte) error {
		var reply struct {
			MetaData []struct {
				Provider string `json:"provider"`
			}
		}
		if err := json.Unmarshal(body, &reply); err != nil {
			return err
		} else if reply.MetaData == nil {
			return errors.New("it has no list of providers")
		}
		providers = providers[:0]
		for _, entry := range reply.MetaData {
			if !address.MatchString(entry.Provider) {
				return fmt.Errorf("%.80q is not an address", entry.Provider)
			}
			providers = append(providers, entry.Provider)
		}
		return nil
	})
	return providers, err
}

// requirePayments fails unless the providers table can replace the chain's
// list, which it can once the payments that earned these rewards are indexed.
func (s *taker) requirePayments(ctx context.Context, block lcd.Block) error {
	from, err := s.node.Nearest(ctx, block.Time.Add(-earningPeriod))
	if errors.Is(err, timeline.ErrBeforeOldest) {
		from.Height = 1
	} else if err != nil {
		return err
	}
	covered, err := coverage.Covered(ctx, s.db.Pool, relaypayment.Name)
	if err != nil {
		return err
	}
	// Payments that have expired have left their providers behind.
	removed, err := expired.ByHandler(ctx, s.db.Pool)
	if err == nil && !covered.Union(removed[relaypayment.Name]).Covers(span.Range{From: from.Height, To: block.Height}) {
		err = fmt.Errorf("the node does not serve provider_metadata, so this date waits until the payments at heights %d-%d are indexed",
			from.Height, block.Height)
	}
	return err
}
