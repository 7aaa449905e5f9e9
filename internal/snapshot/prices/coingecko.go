package prices

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/snapshot"
)

const (
	publicHost = "api.coingecko.com"
	proHost    = "pro-api.coingecko.com"

	maxPriceBytes = 100
)

var (
	errNoSuchCoin = errors.New("CoinGecko knows no such coin")
	// errRefused would meet every coin of the date.
	errRefused  = errors.New("CoinGecko refused the request")
	errWrongURL = &fleet.Fault{Class: fleet.Invalid, Detail: "http 404; check that coingecko_api_url ends in /api/v3", Cause: errRefused}

	coinID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)
)

// CoinGecko reads daily prices, one at a time.
type CoinGecko struct {
	fleet      *fleet.Fleet
	dateLayout string
	answered   bool // whether it has described any coin
}

// NewCoinGecko returns a client for the API at address, without making a request.
// The first wait after a 429 with no Retry-After is cooldown. The caller must Close it.
func NewCoinGecko(address string, headers map[string]string, cooldown time.Duration) (*CoinGecko, error) {
	layout, perMinute := plan(address, headers)
	spec := fleet.Spec{Name: "coingecko", URL: address, Headers: headers, RateLimit: perMinute / 60}
	f, err := fleet.New([]fleet.Spec{spec},
		fleet.Options{Timeout: 30 * time.Second, MaxReply: 4 << 20, Retries: 5, Cooldown: cooldown, MaxCooldown: 32 * cooldown})
	if err != nil {
		return nil, err
	}
	return &CoinGecko{fleet: f, dateLayout: layout}, nil
}

// plan gives the date format, and the calls a minute that stay within the allowance.
// Any host but CoinGecko's own is paced by its 429s alone.
func plan(address string, headers map[string]string) (dateLayout string, perMinute float64) {
	u, _ := url.Parse(address)
	u = cmp.Or(u, &url.URL{}) // the fleet refuses a bad one
	has := func(key string) bool {
		for name := range headers {
			if strings.EqualFold(name, key) {
				return true
			}
		}
		return u.Query().Has(strings.ReplaceAll(key, "-", "_"))
	}
	const dayFirst = "02-01-2006"
	switch host := strings.ToLower(u.Hostname()); {
	case host == proHost:
		return time.DateOnly, 200
	case host == publicHost && has("x-cg-demo-api-key"):
		return dayFirst, 25
	case host == publicHost:
		return dayFirst, 5
	case has("x-cg-pro-api-key"):
		return time.DateOnly, 0
	}
	return dayFirst, 0
}

// Close drops the idle connections.
func (c *CoinGecko) Close() { c.fleet.Close() }

// Price returns a coin's price in dollars on a day, as a plain decimal, or "" if CoinGecko has none.
func (c *CoinGecko) Price(ctx context.Context, coin string, day time.Time) (string, error) {
	if !coinID.MatchString(coin) {
		return "", nil
	}
	price, err := c.history(ctx, coin, day)
	switch {
	case !errors.Is(err, errNoSuchCoin):
		return price, err
	case coin == lava:
		return "", snapshot.Lasting(errWrongURL)
	case c.answered:
		return "", nil
	}
	// A wrong URL gives a 404 too. A coin that surely exists tells the two apart.
	_, err = c.Price(ctx, lava, day)
	return "", err
}

func (c *CoinGecko) history(ctx context.Context, coin string, day time.Time) (price string, err error) {
	request := fleet.Request{
		Path:    "/coins/" + coin + "/history",
		Query:   url.Values{"date": {day.UTC().Format(c.dateLayout)}, "localization": {"false"}},
		Explain: explain,
	}
	err = c.fleet.Do(ctx, nil, func(ctx context.Context, e *fleet.Endpoint) error {
		return e.Send(ctx, request, func(r *fleet.Reply) (err error) {
			var body json.RawMessage
			if err = fleet.JSON(&body)(r); err == nil {
				price, err = parsePrice(body)
			}
			return err
		})
	})
	c.answered = c.answered || err == nil
	if errors.Is(err, errRefused) {
		err = snapshot.Lasting(err)
	}
	return price, err
}

func explain(status int, body []byte) *fleet.Fault {
	// The code comes at any of three depths.
	type outcome struct {
		Code    int    `json:"error_code"`
		Message string `json:"error_message"`
	}
	var reply struct {
		Code   int     `json:"error_code"`
		Status outcome `json:"status"`
		Error  struct {
			Status outcome `json:"status"`
		} `json:"error"`
	}
	_ = json.Unmarshal(body, &reply) // a 429 may be plain text
	said := cmp.Or(reply.Error.Status, reply.Status)
	said.Code = cmp.Or(said.Code, reply.Code)
	refused := func(advice string) *fleet.Fault {
		return &fleet.Fault{Class: fleet.Invalid, Detail: advice, Cause: errRefused}
	}
	switch {
	case said.Code == 10012:
		return refused("this plan gives only recent prices (365 days if it is free); use a paid key, or raise denom_prices.earliest_date")
	case said.Code == 10010:
		return refused("a pro key needs coingecko_api_url to be https://" + proHost + "/api/v3")
	case said.Code == 10011:
		return refused("a demo key needs coingecko_api_url to be https://" + publicHost + "/api/v3")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return refused(strings.TrimSpace(fmt.Sprintf("http %d; check the key in denom_prices.rest_headers. %s", status, said.Message)))
	case status == http.StatusNotFound:
		return &fleet.Fault{Class: fleet.Invalid, Detail: "http 404", Cause: errNoSuchCoin}
	case status == http.StatusTooManyRequests:
		return fleet.Faultf(fleet.RateLimited, "http 429, over the rate limit; a key in denom_prices.rest_headers raises it")
	}
	return nil
}

// parsePrice rounds to the 18 places of the column. What is or rounds to zero is no price.
func parsePrice(body []byte) (string, error) {
	var reply struct {
		ID     string `json:"id"`
		Market struct {
			Price struct {
				USD json.Number `json:"usd"`
			} `json:"current_price"`
		} `json:"market_data"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return "", err
	}
	usd := reply.Market.Price.USD.String()
	switch {
	case usd == "" && reply.ID == "":
		return "", errors.New("it describes no coin")
	case usd == "":
		return "", nil
	case len(usd) > maxPriceBytes:
		return "", fmt.Errorf("its price is over %d characters long", maxPriceBytes)
	}
	price, _, err := apd.NewFromString(usd)
	if err == nil {
		_, err = apd.BaseContext.WithPrecision(40).Quantize(price, price, -18)
	}
	switch {
	case err != nil || price.Negative:
		return "", fmt.Errorf("%.40q is not a price", usd)
	case price.IsZero():
		return "", nil
	}
	return price.Text('f'), nil
}
