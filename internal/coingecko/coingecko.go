// Package coingecko reads past dollar prices from CoinGecko's API. Prices stay text, as the service
// wrote them, so that none passes through a float.
package coingecko

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// Options configure a Client.
type Options struct {
	// RateLimit, in requests a second, replaces the pace of the plan for this client unless it is zero.
	RateLimit float64
	// URLSetting and KeySetting are the config keys that errors send the operator to.
	URLSetting, KeySetting string
}

// Client asks one endpoint. Its methods make one request each, so call them within the fleet's Do.
// The clients of a process that use the same host and key take turns.
type Client struct {
	endpoint *fleet.Endpoint
	opts     Options
	plan     plan
}

// New returns a client, whose plan follows from the endpoint's host and key.
func New(endpoint *fleet.Endpoint, opts Options) *Client {
	return &Client{endpoint: endpoint, opts: opts, plan: planOf(endpoint, opts.RateLimit)}
}

// Token returns what stands for a coin's id when only its contract is known.
func Token(platform, address string) string { return platform + "/contract/" + address }

// Day returns a coin's price at the start of a day in UTC, or "" if it had none.
func (c *Client) Day(ctx context.Context, coin string, day time.Time) (usd string, err error) {
	query := url.Values{"date": {day.UTC().Format(c.plan.dateLayout)}, "localization": {"false"}}
	err = c.get(ctx, "/coins/"+coin+"/history", query, func(r *fleet.Reply) error {
		var reply struct {
			ID     string `json:"id"`
			Market struct {
				Price struct {
					USD json.Number `json:"usd"`
				} `json:"current_price"`
			} `json:"market_data"`
		}
		if err := fleet.JSON(&reply)(r); err != nil {
			return err
		}
		usd = reply.Market.Price.USD.String()
		if usd == "" && reply.ID == "" {
			return errors.New("it describes no coin")
		}
		return nil
	})
	return usd, err
}

// Point is one price of a chart.
type Point struct {
	Unix int64
	USD  string // empty if there is none
}

// Chart returns a coin's prices between two Unix times.
func (c *Client) Chart(ctx context.Context, coin string, from, to int64) (points []Point, err error) {
	query := url.Values{"vs_currency": {"usd"}, "from": {strconv.FormatInt(from, 10)}, "to": {strconv.FormatInt(to, 10)}}
	err = c.get(ctx, "/coins/"+coin+"/market_chart/range", query, func(r *fleet.Reply) error {
		var reply struct {
			Prices [][2]json.Number `json:"prices"` // milliseconds and dollars
		}
		if err := fleet.JSON(&reply)(r); err != nil {
			return err
		}
		if reply.Prices == nil {
			return errors.New("the chart has no prices")
		}
		for _, pair := range reply.Prices {
			milliseconds, err := pair[0].Float64()
			if err != nil {
				return errors.New("a price has no time")
			}
			points = append(points, Point{Unix: int64(milliseconds) / 1000, USD: pair[1].String()})
		}
		return nil
	})
	return points, err
}

func (c *Client) get(ctx context.Context, path string, query url.Values, read func(*fleet.Reply) error) error {
	if err := c.plan.line.wait(ctx, c.plan.gap); err != nil {
		return err
	}
	return c.endpoint.Send(ctx, fleet.Request{Path: path, Query: query, Explain: c.explain}, read)
}
