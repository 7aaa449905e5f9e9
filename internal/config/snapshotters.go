package config

import (
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
)

// Snapshotters configures the monthly snapshots. Load resolves the REST fallbacks,
// so an empty RESTURL means that there is no REST endpoint at all.
type Snapshotters struct {
	Handlers        Names           `yaml:"handlers" env:"SNAPSHOTTERS_HANDLERS"`
	CheckInterval   time.Duration   `yaml:"check_interval" env:"SNAPSHOTTERS_CHECK_INTERVAL"`
	ProviderRewards ProviderRewards `yaml:"provider_rewards"`
	DenomPrices     DenomPrices     `yaml:"denom_prices"`
	Supply          Supply          `yaml:"supply"`
}

// ProviderRewards configures the provider_rewards snapshotter.
type ProviderRewards struct {
	EarliestDate   Date    `yaml:"earliest_date" env:"PROVIDER_REWARDS_EARLIEST_DATE"`
	Concurrency    int     `yaml:"concurrency" env:"PROVIDER_REWARDS_CONCURRENCY"`
	RESTURL        string  `yaml:"rest_url" env:"PROVIDER_REWARDS_REST_URL" secret:"url"`
	RESTHeaders    Headers `yaml:"rest_headers"`
	SnapshotAnchor Instant `yaml:"snapshot_anchor"` // Anchors all three snapshotters.
}

// DenomPrices configures the denom_prices snapshotter.
type DenomPrices struct {
	EarliestDate    Date    `yaml:"earliest_date" env:"DENOM_PRICES_EARLIEST_DATE"`
	CoinGeckoAPIURL string  `yaml:"coingecko_api_url" env:"COINGECKO_API_URL" secret:"url"`
	RESTHeaders     Headers `yaml:"rest_headers"` // For CoinGecko alone.
}

// Supply configures the supply snapshotter.
type Supply struct {
	EarliestDate Date    `yaml:"earliest_date"`
	RESTURL      string  `yaml:"rest_url" env:"SUPPLY_REST_URL" secret:"url"`
	RESTHeaders  Headers `yaml:"rest_headers"`
}

// Date is a day written as YYYY-MM-DD.
type Date string

// Time returns 00:00 UTC of the day, or the zero time if there is none.
func (d Date) Time() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d))
	return t
}

// Instant is a time written as RFC 3339.
type Instant string

// Time returns the instant in UTC, or the zero time if there is none.
func (i Instant) Time() time.Time {
	t, _ := time.Parse(time.RFC3339, string(i))
	return t.UTC()
}

func (s *Snapshotters) validate(c *checker, endpoints []Endpoint) {
	const key = "snapshotters."
	def := Default().Snapshotters
	rewards := &s.ProviderRewards
	prices := &s.DenomPrices
	supply := &s.Supply
	c.names(key+"handlers", s.Handlers, "provider_rewards", "denom_prices", "supply")
	orDefault(&s.CheckInterval, def.CheckInterval)
	orDefault(&rewards.Concurrency, def.ProviderRewards.Concurrency)
	between(c, key+"provider_rewards.concurrency", rewards.Concurrency, 1, maxWorkers)

	// A malformed date is fatal only for a selected snapshotter that reads a node.
	c.date(key+"provider_rewards.earliest_date", rewards.EarliestDate, s.Handlers.Selects("provider_rewards"))
	c.date(key+"supply.earliest_date", supply.EarliestDate, s.Handlers.Selects("supply"))
	c.date(key+"denom_prices.earliest_date", prices.EarliestDate, false)
	if a := rewards.SnapshotAnchor; a != "" && a.Time().IsZero() {
		c.warn(key+"provider_rewards.snapshot_anchor", "%q is not a time such as 2024-01-17T15:00:00Z; using the genesis time", a)
	}

	orDefault(&prices.CoinGeckoAPIURL, def.DenomPrices.CoinGeckoAPIURL)
	c.httpURL(key+"denom_prices.coingecko_api_url", &prices.CoinGeckoAPIURL)
	c.headers(key+"denom_prices.rest_headers", prices.RESTHeaders)

	var fallback Endpoint
	i := slices.IndexFunc(endpoints, func(e Endpoint) bool { return e.Kind == KindREST })
	if i >= 0 {
		fallback = endpoints[i]
	}
	resolveREST(c, key+"provider_rewards", &rewards.RESTURL, &rewards.RESTHeaders, fallback)
	if i < 0 {
		fallback = Endpoint{URL: rewards.RESTURL, Headers: rewards.RESTHeaders}
	}
	resolveREST(c, key+"supply", &supply.RESTURL, &supply.RESTHeaders, fallback)
}

// resolveREST fills a snapshotter's empty URL and headers from fallback. Existing
// configs rely on getting the headers even for another host, so that is only a warning.
func resolveREST(c *checker, key string, address *string, headers *Headers, fallback Endpoint) {
	if *address == "" {
		*address = fallback.URL
	} else {
		c.httpURL(key+".rest_url", address)
	}
	if len(*headers) > 0 {
		c.headers(key+".rest_headers", *headers)
		return
	}
	*headers = fallback.Headers
	if len(redact.SecretsInHeaders(*headers, minKeyLength)) > 0 && hostOf(*address) != hostOf(fallback.URL) {
		c.warn(key+".rest_url", "is sent the headers of %s, which is another host; set rest_headers to send others", hostOf(fallback.URL))
	}
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// lavaName matches the handlers, tables and views of package lava, which a declared event may not
// be named after. They are listed here because settings are checked before any part is plugged in.
var lavaName = regexp.MustCompile(`^(lava_relay_payment|relay_payments|relay_daily_.*|mv_relay_dail.*|chain_daily|provider_monthly|` +
	`provider_rewards(_snapshots)?|priced_rewards|supply_snapshots|denoms|denom_.*|snapshot_leases|snapshot_failures)$`)
