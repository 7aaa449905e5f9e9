// Package price looks up what tokens were worth in US dollars at past times.
// A price that no service knows is absent from the answer, never zero.
package price

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// The types of price service.
const (
	DefiLlama = "defillama"
	CoinGecko = "coingecko"
)

// Spec is one configured price service. A zero field takes its type's default.
type Spec struct {
	Type      string
	URL       string
	APIKey    string
	RateLimit float64 // requests a second
}

// Options apply to all price services.
type Options struct {
	Timeout time.Duration // for each request; 5 s if zero
	Retries int
	// PricesAs prices a chain's tokens as those of another, such as a fork's as Ethereum's.
	PricesAs map[wallet.Chain]wallet.Chain
	Log      *slog.Logger
}

// Key asks for the price of one whole token at a time.
type Key struct {
	Chain wallet.Chain
	Token string // a canonical address, or wallet.Native
	Time  time.Time
}

// coin is a token as the services name it.
type coin struct {
	names
	token string // empty for the native coin
}

// question is the times wanted for one coin, in Unix seconds, ascending.
type question struct {
	coin  coin
	times []int64
}

// service is the protocol of one type.
type service interface {
	// split groups questions into those that one call of ask can take.
	split(questions []question) [][]question
	// ask returns the samples near the questions' times.
	ask(ctx context.Context, questions []question) (map[coin][]sample, error)
}

// Client asks the configured services in order, so that the same one prices a
// token whenever it can. It is safe for concurrent use.
type Client struct {
	fleet    *fleet.Fleet
	services []service
	pricesAs map[wallet.Chain]wallet.Chain
}

// New returns a client of the given services. It makes no request.
func New(specs []Spec, opts Options) (*Client, error) {
	endpoints := make([]fleet.Spec, len(specs))
	for i, spec := range specs {
		var url string
		var rate float64
		switch spec.Type {
		case DefiLlama:
			url, rate = llamaDefaults(spec.APIKey)
		case CoinGecko:
			url, rate = geckoDefaults(spec.APIKey)
		default:
			return nil, fmt.Errorf("price service %d: unknown type %.40q: use %s or %s", i+1, spec.Type, DefiLlama, CoinGecko)
		}
		if spec.URL != "" {
			url, rate = spec.URL, 0
		}
		endpoints[i] = fleet.Spec{Name: spec.Type, Kind: spec.Type, URL: url, Secrets: []string{spec.APIKey}, RateLimit: cmp.Or(spec.RateLimit, rate)}
	}
	all, err := wire.NewFleet(endpoints, opts.Timeout, opts.Retries, opts.Log)
	if err != nil {
		return nil, fmt.Errorf("price services: %w", err)
	}
	c := &Client{fleet: all, pricesAs: opts.PricesAs}
	for i, endpoint := range all.Endpoints() {
		var s service = llama{wire.Client{Endpoint: endpoint}}
		if specs[i].Type == CoinGecko {
			s = newGecko(endpoint, specs[i])
		}
		c.services = append(c.services, s)
	}
	return c, nil
}

// Fleet returns the services as endpoints, in the order configured.
func (c *Client) Fleet() *fleet.Fleet { return c.fleet }

// Prices returns the prices that are known. With an error, which means that a
// service failed and some key is still unpriced, it returns those that it found.
func (c *Client) Prices(ctx context.Context, keys []Key) (map[Key]*apd.Decimal, error) {
	prices, open := make(map[Key]*apd.Decimal, len(keys)), map[coin][]Key{}
	for _, key := range keys {
		if coin, ok := c.coin(key); ok {
			open[coin] = append(open[coin], key)
		}
	}
	var failures []error
	for i, s := range c.services {
		endpoint := c.fleet.Endpoints()[i]
		for _, group := range s.split(questions(open)) {
			var samples map[coin][]sample
			err := c.fleet.Do(ctx, func(e *fleet.Endpoint) bool { return e == endpoint }, func(ctx context.Context, _ *fleet.Endpoint) (err error) {
				samples, err = s.ask(ctx, group)
				return err
			})
			if errors.Is(err, fleet.ErrNoEndpoint) {
				err = fmt.Errorf("%s is resting or turned off", endpoint)
			}
			if err != nil {
				failures = append(failures, err)
				break
			}
			for _, q := range group {
				open[q.coin] = answer(q, samples[q.coin], open[q.coin], prices)
			}
		}
		maps.DeleteFunc(open, func(_ coin, keys []Key) bool { return len(keys) == 0 })
	}
	if len(open) == 0 {
		return prices, nil
	}
	return prices, errors.Join(failures...)
}

// coin names a key's token, if the services can know of it.
func (c *Client) coin(key Key) (coin, bool) {
	chain := cmp.Or(c.pricesAs[key.Chain], key.Chain)
	names, known := chainNames[chain]
	if key.Token == wallet.Native {
		return coin{names: names}, known
	}
	token, err := chain.Address(key.Token)
	return coin{names, token}, known && err == nil
}

func questions(open map[coin][]Key) []question {
	var all []question
	for coin, keys := range open {
		times := make([]int64, len(keys))
		for i, key := range keys {
			times[i] = key.Time.Unix()
		}
		slices.Sort(times)
		all = append(all, question{coin, slices.Compact(times)})
	}
	slices.SortFunc(all, func(a, b question) int { return cmp.Compare(a.coin.llamaID(), b.coin.llamaID()) })
	return all
}

// answer prices the keys that q asked about, and returns the keys still open.
func answer(q question, samples []sample, keys []Key, prices map[Key]*apd.Decimal) []Key {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.time, b.time) })
	return slices.DeleteFunc(keys, func(key Key) bool {
		if _, asked := slices.BinarySearch(q.times, key.Time.Unix()); !asked {
			return false
		}
		price := nearest(samples, key.Time.Unix())
		if price != nil {
			prices[key] = price
		}
		return price != nil
	})
}
