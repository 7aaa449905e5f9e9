package format

import (
	"math"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func TestFormats(t *testing.T) {
	now := time.Date(2026, 3, 14, 23, 30, 0, 0, time.FixedZone("west", -3600))
	for _, c := range [][2]string{
		{Int(0), "0"}, {Int(-123), "-123"}, {Int(-123456), "-123,456"}, {Int(int64(math.MinInt64)), "-9,223,372,036,854,775,808"},
		{Count(1, "row"), "1 row"}, {Count(1000, "row"), "1,000 rows"}, {Height(0), "–"},
		{Short(0), "0"}, {Short(-0.001), "0"}, {Short(0.25), "0.25"}, {Short(99.97), "100"}, {Short(999.7), "1k"}, {Short(1412), "1.41k"},
		{Short(-65e6), "-65M"}, {Short(1e30), "1e+30"}, {Short(math.NaN()), "–"},
		{Rate(0), "0"}, {Rate(0.26), "0.3"}, {Rate(99.96), "100"}, {Rate(64950), "64,950"}, {Rate(math.Inf(1)), "–"},
		{Millis(0), "–"}, {Millis(0.42), "0.4 ms"}, {Millis(999.6), "1 s"}, {Millis(2100), "2.1 s"},
		{Percent(99.99), "99.99 %"}, {Percent(100), "100 %"},
		{Bytes(0), "–"}, {Bytes(1000), "0.98 KiB"}, {Bytes(41 << 30), "41 GiB"}, {Bytes(math.MaxInt64), "8 EiB"},
		{Duration(-time.Second), "0 s"}, {Duration(22 * time.Minute), "22 min"}, {Duration(185 * time.Minute), "3 h 05 min"}, {Duration(52 * time.Hour), "2 d 4 h"},
		{Since(now.Add(-185*time.Minute), now), "3 h ago"}, {Since(now.Add(12*time.Second), now), "in 12 s"}, {Since(time.Time{}, now), "–"},
		{Date(now), "2026-03-15"},
		{USD(""), "–"}, {USD("0"), "$0.00"}, {USD("-0.001"), "$0.00"}, {USD("-1204.505"), "-$1,204.51"}, {USD("1e999999999"), "–"},
		{USD("90071992547409931.10"), "$90,071,992,547,409,931.10"},
		{string(Sum([]monitor.Decimal{"0.1", "0.2"})), "0.3"}, {string(Sum([]monitor.Decimal{"1", ""})), ""}, {Quantity("50.701766"), "50.7018"},
		{Quantity("100"), "100"}, {Quantity("0"), "0"}, {Quantity("-0.1234567"), "-0.123457"}, {Quantity("0.00000001"), "<0.000001"}, {Quantity("18200.555"), "18,200.56"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
