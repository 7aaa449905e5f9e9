package price

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	// A range of 2 to 90 days is sampled by the hour. A shorter one may be
	// sampled more finely, which would make a price depend on the batch.
	geckoSpan, geckoMargin = 85 * day, day
	geckoReach             = 6 * hour
	// freeHistory is how far back the free plans reach. A range that starts
	// earlier is refused whole, so none crosses this age.
	freeHistory = 363 * day
)

func geckoDefaults(key string) (address string, rate float64) {
	if rate = 0.1; key != "" {
		rate = 0.5
	}
	return "https://api.coingecko.com/api/v3", rate
}

type gecko struct{ client wire.Client }

func newGecko(endpoint *fleet.Endpoint, spec Spec) gecko {
	g := gecko{wire.Client{Endpoint: endpoint}}
	if spec.APIKey != "" {
		header := "X-Cg-Demo-Api-Key"
		if strings.Contains(spec.URL, "pro-api") {
			header = "X-Cg-Pro-Api-Key"
		}
		g.client.Header = http.Header{header: {spec.APIKey}}
	}
	return g
}

func (gecko) split(questions []question) (groups [][]question) {
	horizon := time.Now().Unix() - freeHistory
	for _, q := range questions {
		for times := q.times; len(times) > 0; {
			end := times[0] + geckoSpan
			if times[0] < horizon {
				end = min(end, horizon)
			}
			n, _ := slices.BinarySearch(times, end)
			groups, times = append(groups, []question{{q.coin, times[:n]}}), times[n:]
		}
	}
	return groups
}

// unknown is the class given to a coin or a date that the service has no price for.
const unknown = fleet.NoResults

func explainGecko(status int, body []byte) *fleet.Fault {
	if status == http.StatusNotFound && wire.Mentions(string(body), "coin not found") || wire.Mentions(string(body), "allowed time range") {
		return fleet.Faultf(unknown, "%s", body)
	}
	return nil
}

type chart struct {
	Prices *[][2]wire.Scalar `json:"prices"` // milliseconds and dollars
}

func (c *chart) Fault() *fleet.Fault {
	if c.Prices == nil {
		return fleet.Faultf(fleet.BadReply, "the chart has no prices")
	}
	return nil
}

func (g gecko) ask(ctx context.Context, questions []question) (map[coin][]sample, error) {
	q := questions[0]
	path := "/coins/" + q.coin.native
	if q.coin.token != "" {
		path = "/coins/" + q.coin.platform + "/contract/" + q.coin.token
	}
	reply, err := wire.Fetch[chart](ctx, g.client, fleet.Request{Path: path + "/market_chart/range", Explain: explainGecko, Query: url.Values{
		"vs_currency": {"usd"},
		"from":        {strconv.FormatInt(q.times[0]-geckoMargin, 10)},
		"to":          {strconv.FormatInt(q.times[len(q.times)-1]+geckoMargin, 10)},
	}})
	if fleet.ClassOf(err) == unknown {
		return map[coin][]sample{}, nil
	}
	if err != nil {
		return nil, err
	}
	var c wire.Check
	var samples []sample
	for _, point := range *reply.Prices {
		samples = appendSample(samples, c.Int("a price's time", point[0])/1000, geckoReach, point[1])
	}
	if c.Err() == nil && q.coin.token == "" {
		samples, err = g.fillDays(ctx, path, q.times, samples)
		return map[coin][]sample{q.coin: samples}, err
	}
	return map[coin][]sample{q.coin: samples}, c.Err()
}

// fillDays adds the price at the nearest midnight for the times that the chart
// misses. It has no hourly prices for a coin's early years.
func (g gecko) fillDays(ctx context.Context, path string, times []int64, hourly []sample) ([]sample, error) {
	samples, asked := slices.Clone(hourly), int64(-1)
	for _, at := range times {
		midnight := (at + day/2) / day * day
		if midnight == asked || midnight > time.Now().Unix() || nearest(hourly, at) != nil {
			continue
		}
		asked = midnight
		reply, err := wire.Fetch[struct {
			Market struct {
				Price struct {
					USD wire.Scalar `json:"usd"`
				} `json:"current_price"`
			} `json:"market_data"`
		}](ctx, g.client, fleet.Request{Path: path + "/history", Explain: explainGecko, Query: url.Values{
			"date": {time.Unix(midnight, 0).UTC().Format("02-01-2006")}, "localization": {"false"},
		}})
		if err != nil && fleet.ClassOf(err) != unknown {
			return nil, err
		}
		samples = appendSample(samples, midnight, day/2, reply.Market.Price.USD)
	}
	return samples, nil
}
