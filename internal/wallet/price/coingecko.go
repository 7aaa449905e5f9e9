package price

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/coingecko"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	// A range of 2 to 90 days is sampled by the hour. A shorter one may be
	// sampled more finely, which would make a price depend on the batch.
	geckoSpan   = 85 * day
	geckoMargin = day
	geckoReach  = 6 * hour
	// freeHistory is how far back the free plans reach. A range that starts
	// earlier is refused whole, so none crosses this age.
	freeHistory = 363 * day
)

type gecko struct{ client *coingecko.Client }

func (gecko) split(questions []question) (groups [][]question) {
	freeSince := time.Now().Unix() - freeHistory
	for _, q := range questions {
		if q.coin.native == "" && q.coin.platform == "" {
			continue
		}
		for times := q.times; len(times) > 0; {
			end := times[0] + geckoSpan
			if times[0] < freeSince {
				end = min(end, freeSince)
			}
			n, _ := slices.BinarySearch(times, end)
			groups = append(groups, []question{{q.coin, times[:n]}})
			times = times[n:]
		}
	}
	return groups
}

// unpriced reports whether err only says that the service has no price for a coin or a date.
func unpriced(err error) bool {
	return errors.Is(err, coingecko.ErrNoSuchCoin) || errors.Is(err, coingecko.ErrBeyondPlan)
}

func (g gecko) ask(ctx context.Context, questions []question) (map[coin][]sample, error) {
	q := questions[0]
	id := q.coin.native
	if q.coin.token != "" {
		id = coingecko.Token(q.coin.platform, q.coin.token)
	}
	points, err := g.client.Chart(ctx, id, q.times[0]-geckoMargin, q.times[len(q.times)-1]+geckoMargin)
	if unpriced(err) {
		return nil, nil
	}
	var samples []sample
	for _, point := range points {
		samples = appendSample(samples, point.Unix, geckoReach, wire.Scalar(point.USD))
	}
	if err == nil && q.coin.token == "" {
		samples, err = g.fillDays(ctx, id, q.times, samples)
	}
	return map[coin][]sample{q.coin: samples}, err
}

// fillDays adds the price at the nearest midnight for the times that the chart
// misses. It has no hourly prices for a coin's early years.
func (g gecko) fillDays(ctx context.Context, id string, times []int64, hourly []sample) ([]sample, error) {
	samples := slices.Clone(hourly)
	asked := int64(-1)
	for _, at := range times {
		midnight := (at + day/2) / day * day
		if midnight == asked || midnight > time.Now().Unix() || nearest(hourly, at) != nil {
			continue
		}
		asked = midnight
		usd, err := g.client.Day(ctx, id, time.Unix(midnight, 0))
		if err != nil && !unpriced(err) {
			return nil, err
		}
		samples = appendSample(samples, midnight, day/2, wire.Scalar(usd))
	}
	return samples, nil
}
