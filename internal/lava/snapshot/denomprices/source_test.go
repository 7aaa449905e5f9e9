package prices

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

func priced(usd string) []byte {
	return []byte(`{"id":"coin","market_data":{"current_price":{"usd":` + usd + `}}}`)
}

var quotes = map[string]string{
	"0.1":                       "0.100000000000000000",
	"1.2345e-07":                "0.000000123450000000",
	"104000.123456789012345678": "104000.123456789012345678",
	"0":                         "",
	"1e-400":                    "",
	"null":                      "",
	"-1":                        "error",
	"1e22":                      "error",
	`"free"`:                    "error",
}

func TestParsePrice(t *testing.T) {
	for usd, want := range quotes {
		got, err := parsePrice(priced(usd))
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: %q, %v; want %q", usd, got, err, want)
		}
	}
	if _, err := parsePrice([]byte(`{"status":{"error_code":429}}`)); err == nil {
		t.Error("an error sent with status 200 was taken for a day without a price")
	}
}

func FuzzParsePrice(f *testing.F) {
	for usd := range quotes {
		f.Add(priced(usd))
	}
	fitsColumn := regexp.MustCompile(`^(\d{1,22}\.\d{18})?$`)
	f.Fuzz(func(t *testing.T, body []byte) {
		if price, _ := parsePrice(body); !fitsColumn.MatchString(price) {
			t.Errorf("%q", price)
		}
	})
}

func TestEachPlanGetsItsDateAndPace(t *testing.T) {
	for _, c := range []struct {
		address, header, date string
		perMinute             float64
	}{
		{"https://" + publicHost + "/api/v3", "", "17-01-2025", 5},
		{"https://" + publicHost + "/api/v3", "X-CG-Demo-API-Key", "17-01-2025", 25},
		{"https://" + publicHost + "/api/v3?x_cg_demo_api_key=k", "", "17-01-2025", 25},
		{"https://" + proHost + "/api/v3", "x-cg-pro-api-key", "2025-01-17", 200},
		{"http://127.0.0.1/", "x-cg-pro-api-key", "2025-01-17", 0},
	} {
		layout, perMinute := plan(c.address, map[string]string{c.header: "key"})
		if date := time.Date(2025, 1, 17, 0, 0, 0, 0, time.UTC).Format(layout); date != c.date || perMinute != c.perMinute {
			t.Errorf("%+v: %s at %v a minute", c, date, perMinute)
		}
	}
}

func TestRefusalsNameTheNextStep(t *testing.T) {
	for body, want := range map[string]string{
		`{"status":{"error_code":10010,"error_message":"x"}}`: proHost,
		`{"error_code":10011,"status":{"error_message":"x"}}`: "https://" + publicHost,
		`<html>`: "check the key",
	} {
		if fault := explain(http.StatusUnauthorized, []byte(body)); fault.Class != fleet.Invalid || !strings.Contains(fault.Detail, want) {
			t.Errorf("%s: %v", body, fault)
		}
	}
}
