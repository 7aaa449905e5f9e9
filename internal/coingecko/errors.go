package coingecko

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// The causes of faults that callers treat apart.
var (
	ErrNoSuchCoin = errors.New("CoinGecko knows no such coin")
	ErrBeyondPlan = errors.New("the date is older than the plan allows")
	ErrKeyRefused = errors.New("CoinGecko refused the key")
)

// CoinGecko's own error codes.
const (
	proKeyOnPublicHost = 10010
	demoKeyOnProHost   = 10011
	beyondPlan         = 10012
)

func (c *Client) explain(status int, body []byte) *fleet.Fault {
	refused := func(format string, args ...any) *fleet.Fault {
		return &fleet.Fault{Class: fleet.Unusable, Detail: strings.TrimSpace(fmt.Sprintf(format, args...)), Cause: ErrKeyRefused}
	}
	switch said := parseError(body); {
	case said.Code == beyondPlan || strings.Contains(said.Message, "allowed time range"):
		return &fleet.Fault{Class: fleet.NoResults, Detail: "this plan gives only recent prices (365 days if it is free); use a paid key", Cause: ErrBeyondPlan}
	case said.Code == proKeyOnPublicHost:
		return refused("a pro key needs %s to be %s", c.opts.URLSetting, proURL)
	case said.Code == demoKeyOnProHost:
		return refused("a demo key needs %s to be %s", c.opts.URLSetting, PublicURL)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return refused("http %d; check the key in %s. %s", status, c.opts.KeySetting, said.Message)
	case status == http.StatusNotFound && bytes.Contains(bytes.ToLower(body), []byte("coin not found")):
		return &fleet.Fault{Class: fleet.NoResults, Detail: "http 404: coin not found", Cause: ErrNoSuchCoin}
	case status == http.StatusTooManyRequests:
		return fleet.Faultf(fleet.RateLimited, "http 429, over the rate limit; a key in %s raises it", c.opts.KeySetting)
	}
	return nil
}

type apiError struct {
	Code    int    `json:"error_code"`
	Message string `json:"error_message"`
}

// parseError finds the error's code, which comes at any of three depths.
func parseError(body []byte) apiError {
	var reply struct {
		Code   int      `json:"error_code"`
		Status apiError `json:"status"`
		Error  struct {
			Status apiError `json:"status"`
		} `json:"error"`
	}
	_ = json.Unmarshal(body, &reply) // a 429 may be plain text
	said := cmp.Or(reply.Error.Status, reply.Status)
	said.Code = cmp.Or(said.Code, reply.Code)
	return said
}
