package price

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	llamaReach = 6 * hour // its default search width
	// The service refuses a URL of about 9,000 characters. These are what a
	// coin and a time add to one, once escaped.
	llamaURLBudget, coinCost, timeCost = 6000, 80, 13
)

func llamaDefaults(key string) (address string, rate float64) {
	if key != "" {
		return "https://pro-api.llama.fi/" + url.PathEscape(key) + "/coins", 15
	}
	return "https://coins.llama.fi", 5
}

type llama struct{ client wire.Client }

func (llama) split(questions []question) (groups [][]question) {
	room := 0
	for _, q := range questions {
		if q.coin.native == "" && q.coin.llama == "" {
			continue
		}
		for times := q.times; len(times) > 0; {
			if room < coinCost+timeCost {
				groups, room = append(groups, nil), llamaURLBudget
			}
			n := min(len(times), (room-coinCost)/timeCost)
			groups[len(groups)-1] = append(groups[len(groups)-1], question{q.coin, times[:n]})
			times, room = times[n:], room-coinCost-n*timeCost
		}
	}
	return groups
}

type llamaPoint struct {
	Time  wire.Scalar `json:"timestamp"`
	Price wire.Scalar `json:"price"`
	// Confidence runs from 0 to 1. Some points have none.
	Confidence wire.Scalar `json:"confidence"`
}

// leastConfidence is what DefiLlama's own bridge statistics ask of a price.
var leastConfidence = apd.New(5, -1)

func doubts(confidence wire.Scalar) bool {
	rating, _, err := apd.NewFromString(string(confidence))
	return err == nil && rating.Form == apd.Finite && rating.Cmp(leastConfidence) < 0
}

// llamaReply has a point for each coin when one time was asked for, and a list
// otherwise. Unknown coins are left out.
type llamaReply struct {
	Coins map[string]struct {
		llamaPoint
		Points []llamaPoint `json:"prices"`
	} `json:"coins"`
}

func (r *llamaReply) Fault() *fleet.Fault {
	if r.Coins == nil {
		return fleet.Faultf(fleet.BadReply, "the reply has no coins")
	}
	return nil
}

func llamaRequest(questions []question) (fleet.Request, error) {
	wanted, oneTime := map[string][]int64{}, true
	var ids []string
	for _, q := range questions {
		id := q.coin.llamaID()
		wanted[id], ids = append(wanted[id], q.times...), append(ids, id)
		oneTime = oneTime && slices.Equal(q.times, questions[0].times[:1])
	}
	if oneTime {
		return fleet.Request{Path: "/prices/historical/" + strconv.FormatInt(questions[0].times[0], 10) + "/" + strings.Join(slices.Compact(ids), ",")}, nil
	}
	coins, err := json.Marshal(wanted)
	return fleet.Request{Path: "/batchHistorical", Query: url.Values{"coins": {string(coins)}}}, err
}

func (l llama) ask(ctx context.Context, questions []question) (map[coin][]sample, error) {
	req, err := llamaRequest(questions)
	if err != nil {
		return nil, fleet.Abort(err)
	}
	reply, err := wire.Fetch[llamaReply](ctx, l.client, req)
	if err != nil {
		return nil, err
	}
	var c wire.Check
	samples := map[coin][]sample{}
	for _, q := range questions {
		entry := reply.Coins[q.coin.llamaID()]
		for _, point := range append(entry.Points, entry.llamaPoint) {
			if point.Price != "" {
				seconds, _ := c.Units("timestamp", point.Time, 0)
				for _, quote := range appendSample(nil, seconds.Int64(), llamaReach, point.Price) {
					quote.doubted = doubts(cmp.Or(point.Confidence, entry.Confidence))
					samples[q.coin] = append(samples[q.coin], quote)
				}
			}
		}
	}
	return samples, c.Err()
}
