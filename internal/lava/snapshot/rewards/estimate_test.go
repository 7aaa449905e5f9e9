package rewards

import (
	"fmt"
	"strings"
	"testing"
)

var estimates = map[string]string{
	`{"info":[],"total":[]}`:                                                    "",
	`{"info":[],"total":[{"denom":"ulava","amount":"7.00"}]}`:                   "3//ulava=7",
	`{"info":[{"source":"Pools: A: B","amount":[{"denom":"u","amount":"1"}]}]}`: "1/A: B/u=1",
	`{"info":[{"source":"boost: A","amount":[{"denom":"u","amount":"1"}]},{"source":"A","amount":[{"denom":"u","amount":"2"}]}]}`: "2/A/u=3",
	`{"info":[{"source":"Boost: A","amount":[{"denom":"u","amount":"1"}]}],"total":[{"denom":"u","amount":"2"}]}`:                 "do not add up",
	`{"total":[{"denom":"u","amount":"0.5"}]}`: "not a whole number",
	`{"total":[{"amount":"1"}]}`:               "no denom",
	`{}`:                                       "neither info nor total",
}

func TestParseEstimate(t *testing.T) {
	for body, want := range estimates {
		rewards, err := parseEstimate([]byte(body), 154)
		var got string
		for _, r := range rewards {
			got += fmt.Sprintf("%d/%s/%s=%s", r.kind, r.spec, r.denom, r.units)
		}
		if err == nil && got != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v; want %q", body, got, err, want)
		}
	}
}

func FuzzParseEstimate(f *testing.F) {
	for body := range estimates {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		rewards, err := parseEstimate(body, 154)
		seen := map[source]bool{}
		for _, r := range rewards {
			if err == nil && (seen[r.source] || r.units.Sign() < 0 || r.denom == "") {
				t.Errorf("%+v would not be a sound row", r)
			}
			seen[r.source] = true
		}
	})
}
