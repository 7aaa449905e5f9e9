package denomprices

import (
	"regexp"
	"testing"
)

var quotes = map[string]string{
	"0.1":                       "0.100000000000000000",
	"1.2345e-07":                "0.000000123450000000",
	"104000.123456789012345678": "104000.123456789012345678",
	"0":                         "",
	"1e-400":                    "",
	"":                          "",
	"-1":                        "error",
	"1e22":                      "error",
	"NaN":                       "error",
}

func TestRoundPrice(t *testing.T) {
	for usd, want := range quotes {
		got, err := roundPrice(usd)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: %q, %v; want %q", usd, got, err, want)
		}
	}
}

func FuzzRoundPrice(f *testing.F) {
	for usd := range quotes {
		f.Add(usd)
	}
	fitsColumn := regexp.MustCompile(`^(\d{1,22}\.\d{18})?$`)
	f.Fuzz(func(t *testing.T, usd string) {
		if price, _ := roundPrice(usd); !fitsColumn.MatchString(price) {
			t.Errorf("%q", price)
		}
	})
}
