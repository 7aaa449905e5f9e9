package when

import (
	"fmt"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for typed, want := range map[string]string{
		"4,912,340":                     "4912340",
		"20250131":                      "20250131",
		" 2025-01-31 ":                  "2025-01-31T00:00:00Z 24h0m0s",
		"2025-01-31 14:30":              "2025-01-31T14:30:00Z 1m0s",
		"2025-01-31T14:30:05":           "2025-01-31T14:30:05Z 1s",
		"2025-01-31T01:30:05+02:00":     "2025-01-30T23:30:05Z 1s",
		"2025-01-31 14:30:05.836602+00": "2025-01-31T14:30:05.836602Z 1µs",
		"-5":                            "", "01/02/2025": "", "2025-02-30": "", "2025-01": "", "": "", "9007199254740993": "",
	} {
		bound, err := Parse(typed)
		got := fmt.Sprint(bound.Height)
		if err != nil {
			got = ""
		} else if bound.IsDate() {
			got = fmt.Sprint(bound.Start.Format(time.RFC3339Nano), " ", bound.End.Sub(bound.Start))
		}
		if got != want {
			t.Errorf("%q: got %q (%v), want %q", typed, got, err, want)
		}
	}
}
