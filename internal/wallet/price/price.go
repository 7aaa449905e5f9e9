// Package price looks up what tokens are and were worth in US dollars: a [Client] asks the
// services, and a [Cache] keeps their answers. A price that no service knows is absent, never zero.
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

	"github.com/basalt-indexer/basalt/internal/coingecko"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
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
	Timeout  time.Duration // for each request; 5 s if zero
	Retries  int
	Networks wallet.Networks
	Log      *slog.Logger
}

// Key asks for the price of one whole token at a time.
type Key = store.PriceKey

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
	networks wallet.Networks
}

// New returns a client of the given services. It makes no request.
func New(specs []Spec, opts Options) (*Client, error) {
	endpoints := make([]fleet.Spec, len(specs))
	for i, spec := range specs {
		endpoint := fleet.Spec{Name: spec.Type, Kind: spec.Type, Secrets: []string{spec.APIKey}}
		switch spec.Type {
		case DefiLlama:
			endpoint.URL, endpoint.RateLimit = llamaDefaults(spec.APIKey)
			if spec.URL != "" {
				endpoint.URL, endpoint.RateLimit = spec.URL, 0
			}
			endpoint.RateLimit = cmp.Or(spec.RateLimit, endpoint.RateLimit)
		case CoinGecko: // its client sets the pace
			endpoint.URL = cmp.Or(spec.URL, coingecko.PublicURL)
			endpoint.Headers = coingecko.KeyHeader(endpoint.URL, spec.APIKey)
		default:
			return nil, fmt.Errorf("price service %d: unknown type %.40q: use %s or %s", i+1, spec.Type, DefiLlama, CoinGecko)
		}
		endpoints[i] = endpoint
	}
	all, err := wire.NewFleet(endpoints, opts.Timeout, opts.Retries, opts.Log)
	if err != nil {
		return nil, fmt.Errorf("price services: %w", err)
	}
	c := &Client{fleet: all, networks: opts.Networks}
	for i, endpoint := range all.Endpoints() {
		var s service = llama{wire.Client{Endpoint: endpoint}}
		if specs[i].Type == CoinGecko {
			s = gecko{coingecko.New(endpoint, coingecko.Options{RateLimit: specs[i].RateLimit, URLSetting: "url", KeySetting: "api_key"})}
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
	samples, err := c.Samples(ctx, keys)
	prices := make(map[Key]*apd.Decimal, len(samples))
	for key, found := range samples {
		prices[key] = found.USD
	}
	return prices, err
}

// Sample is a price, and the time at which its service took it.
type Sample struct {
	USD *apd.Decimal
	At  time.Time
}

// Samples is [Client.Prices] with the time of each.
func (c *Client) Samples(ctx context.Context, keys []Key) (map[Key]Sample, error) {
	found := c.lookUp(ctx, c.services, keys)
	if !found.unanswered {
		return found.prices, nil
	}
	return found.prices, found.failure
}

// Doubted returns those of the keys for which a service had a quote that it doubts itself, before
// any other gave a price.
func (c *Client) Doubted(ctx context.Context, keys []Key) ([]Key, error) {
	// Only DefiLlama rates its quotes, so the services after it need no asking.
	raters := len(c.services)
	for raters > 0 && c.fleet.Endpoints()[raters-1].Kind() != DefiLlama {
		raters--
	}
	found := c.lookUp(ctx, c.services[:raters], keys)
	return found.doubted, found.failure
}

// findings are the answers of all the services.
type findings struct {
	prices  map[Key]Sample
	doubted []Key
	// unanswered is set if some key has no price, and failure if some service failed.
	unanswered bool
	failure    error
}

func (c *Client) lookUp(ctx context.Context, services []service, keys []Key) findings {
	found := findings{prices: make(map[Key]Sample, len(keys))}
	open := map[coin][]Key{}
	for _, key := range keys {
		if coin, ok := c.coin(key); ok {
			open[coin] = append(open[coin], key)
		}
	}
	for i, s := range services {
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
				found.failure = errors.Join(found.failure, err)
				break
			}
			for _, q := range group {
				open[q.coin] = found.answer(q, samples[q.coin], open[q.coin])
			}
		}
		maps.DeleteFunc(open, func(_ coin, keys []Key) bool { return len(keys) == 0 })
	}
	found.unanswered = len(open) > 0
	return found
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
func (f *findings) answer(q question, samples []sample, keys []Key) []Key {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.time, b.time) })
	return slices.DeleteFunc(keys, func(key Key) bool {
		if _, asked := slices.BinarySearch(q.times, key.Time.Unix()); !asked {
			return false
		}
		quote := nearest(samples, key.Time.Unix())
		switch {
		case quote == nil:
			return false
		case quote.doubted:
			f.doubted = append(f.doubted, key)
			return false
		}
		f.prices[key] = Sample{quote.price, time.Unix(quote.time, 0).UTC()}
		return true
	})
}
