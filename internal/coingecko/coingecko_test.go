package coingecko

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

var day = time.Date(2025, 1, 17, 0, 0, 0, 0, time.UTC)

// open makes no request.
func open(t *testing.T, address string, headers map[string]string, rateLimit float64) *Client {
	f, err := fleet.New([]fleet.Spec{{URL: address, Headers: headers}}, fleet.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return New(f.Endpoints()[0], Options{RateLimit: rateLimit, URLSetting: "the_url", KeySetting: "the_key"})
}

func serve(t *testing.T, status int, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachPlanGetsItsDateAndPace(t *testing.T) {
	for _, c := range []struct {
		address   string
		headers   map[string]string
		date      string
		perMinute float64
	}{
		{PublicURL, KeyHeader(PublicURL, ""), "17-01-2025", 5},
		{PublicURL, KeyHeader(PublicURL, "key"), "17-01-2025", 25},
		{PublicURL, map[string]string{"X-CG-Demo-API-Key": "other"}, "17-01-2025", 25},
		{PublicURL + "?x_cg_demo_api_key=k", nil, "17-01-2025", 25},
		{proURL, KeyHeader(proURL, "key"), "2025-01-17", 200},
		{"http://127.0.0.1/", map[string]string{proHeader: "key"}, "2025-01-17", math.Inf(1)},
	} {
		p := open(t, c.address, c.headers, 0).plan
		perMinute := math.Round(60 / p.gap.Seconds())
		if date := day.Format(p.dateLayout); date != c.date || perMinute != c.perMinute {
			t.Errorf("%+v: %s at %v a minute", c, date, perMinute)
		}
	}
}

func TestClientsWithOneHostAndKeyShareAPace(t *testing.T) {
	address := serve(t, http.StatusOK, `{"id":"coin"}`)
	first := open(t, address, KeyHeader(address, "shared"), 1.0/3600)
	second := open(t, address, map[string]string{"X-CG-Demo-API-Key": "shared"}, 0)
	otherKey := open(t, address, KeyHeader(address, "its own"), 0)
	for _, c := range []*Client{first, otherKey} {
		if _, err := c.Day(t.Context(), "coin", day); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := second.Day(ctx, "coin", day); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the hour's one request was made twice: %v", err)
	}
}

func TestADaysReplies(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string // want is the price, or a part of the error
		cause      error
	}{
		{200, `{"id":"coin","market_data":{"current_price":{"usd":104000.123456789012345678}}}`, "104000.123456789012345678", nil},
		{200, `{"id":"coin","market_data":{"current_price":{"usd":"free"}}}`, "unreadable reply", nil},
		{200, `{"status":{"error_code":429}}`, "describes no coin", nil},
		{401, `{"status":{"error_code":10010,"error_message":"x"}}`, "the_url to be " + proURL, ErrKeyRefused},
		{401, `{"error_code":10011,"status":{"error_message":"x"}}`, "the_url to be " + PublicURL, ErrKeyRefused},
		{401, `{"error":{"status":{"error_code":10012}}}`, "only recent prices", ErrBeyondPlan},
		{401, `<html>`, "check the key in the_key", ErrKeyRefused},
		{404, `{"error":"coin not found"}`, "http 404", ErrNoSuchCoin},
	} {
		got, err := open(t, serve(t, c.status, c.body), nil, 0).Day(t.Context(), "coin", day)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || c.cause != nil && !errors.Is(err, c.cause) {
			t.Errorf("%s: %s", c.body, got)
		}
	}
}

// A reload makes new clients, and so does the check of a file that is then refused.
func TestARateLimitHoldsOnlyWhileItsClientIsInUse(t *testing.T) {
	address := serve(t, http.StatusOK, `{"id":"coin"}`)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	open(t, address, nil, 1.0/3600)
	reloaded := open(t, address, nil, 0)
	open(t, address, nil, 1.0/3600)
	for range 2 {
		if _, err := reloaded.Day(ctx, "coin", day); err != nil {
			t.Fatal(err)
		}
	}
}
