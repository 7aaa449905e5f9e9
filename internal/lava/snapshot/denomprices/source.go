package denomprices

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/coingecko"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

const maxPriceBytes = 100

var (
	errNotFound = errors.New("http 404")
	// coinID keeps an operator's entry from changing the route that it is put into.
	coinID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)
)

// Source reads daily prices from CoinGecko, one at a time, and waits out its rate limit.
type Source struct {
	fleet    *fleet.Fleet
	client   *coingecko.Client
	urlWorks bool // a coin has been found at this URL
}

// NewSource returns a source for the API at address, without making a request.
// The first wait after a 429 with no Retry-After is cooldown. The caller must Close it.
func NewSource(address string, headers map[string]string, cooldown time.Duration) (*Source, error) {
	f, err := fleet.New([]fleet.Spec{{Name: "coingecko", URL: address, Headers: headers}},
		fleet.Options{Timeout: 30 * time.Second, MaxReply: 4 << 20, Retries: 5, Cooldown: cooldown, MaxCooldown: 32 * cooldown})
	if err != nil {
		return nil, err
	}
	client := coingecko.New(f.Endpoints()[0], coingecko.Options{URLSetting: "coingecko_api_url", KeySetting: "denom_prices.rest_headers"})
	return &Source{fleet: f, client: client}, nil
}

// Close drops the idle connections.
func (s *Source) Close() { s.fleet.Close() }

// Price returns a coin's price in dollars on a day, as a plain decimal, or "" if CoinGecko has none.
// A hopeless error would meet every coin of that day.
func (s *Source) Price(ctx context.Context, coin string, day time.Time) (string, error) {
	if !coinID.MatchString(coin) {
		return "", nil
	}
	price, err := s.ask(ctx, coin, day)
	switch {
	case !errors.Is(err, errNotFound):
		return price, err
	case coin == lavaCoin:
		return "", hopeless.Errorf("http 404; check that coingecko_api_url ends in /api/v3")
	case s.urlWorks:
		return "", nil
	}
	// A wrong URL gives a 404 too. A coin that surely exists tells the two apart.
	_, err = s.Price(ctx, lavaCoin, day)
	return "", err
}

func (s *Source) ask(ctx context.Context, coin string, day time.Time) (price string, err error) {
	err = s.fleet.Do(ctx, nil, func(ctx context.Context, _ *fleet.Endpoint) error {
		usd, err := s.client.Day(ctx, coin, day)
		fault, isFault := errors.AsType[*fleet.Fault](err)
		switch {
		case errors.Is(err, coingecko.ErrBeyondPlan):
			return fleet.Abort(hopeless.Errorf("%w, or raise denom_prices.earliest_date", err))
		case errors.Is(err, coingecko.ErrKeyRefused):
			return fleet.Abort(hopeless.Mark(err))
		case isFault && fault.Status == http.StatusNotFound:
			return fleet.Abort(errNotFound)
		case err != nil:
			return err
		}
		s.urlWorks = true
		price, err = roundPrice(usd)
		return err
	})
	return price, err
}

// roundPrice rounds to the 18 places of the column. What is or rounds to zero is no price.
func roundPrice(usd string) (string, error) {
	if usd == "" {
		return "", nil
	}
	if len(usd) > maxPriceBytes {
		return "", fmt.Errorf("its price is over %d characters long", maxPriceBytes)
	}
	price, _, err := apd.NewFromString(usd)
	if err == nil {
		_, err = apd.BaseContext.WithPrecision(40).Quantize(price, price, -18)
	}
	switch {
	case err != nil || price.Negative || price.Form != apd.Finite:
		return "", fmt.Errorf("%.40q is not a price", usd)
	case price.IsZero():
		return "", nil
	}
	return price.Text('f'), nil
}
