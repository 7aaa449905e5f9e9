package live

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func TestADiskThatWillFill(t *testing.T) {
	const mib, gib = 1 << 20, 1 << 30
	steady := func(start, perSecond int64) func(int64) int64 {
		return func(second int64) int64 { return start - perSecond*second }
	}
	for name, c := range map[string]struct {
		free     func(second int64) int64 // of 100 GiB
		backfill time.Duration
		want     string
	}{
		"idle":                         {free: steady(10*gib, 0)},
		"nearly full":                  {free: steady(900*mib, 0), want: "is nearly full: 900 MiB of 102,400 MiB are free"},
		"tight and filling":            {free: steady(10*gib, mib), want: "will be full in about 160 minutes"},
		"roomy and filling":            {free: steady(60*gib, mib)},
		"roomy and filling fast":       {free: steady(60*gib, 30*mib), want: "will be full in about 24 minutes"},
		"a backfill that ends first":   {free: steady(10*gib, mib), backfill: time.Hour},
		"a backfill that will not fit": {free: steady(10*gib, mib), backfill: 5 * time.Hour, want: "will be full"},
		"one large file":               {free: func(second int64) int64 { return 20*gib - 10*gib*min(1, second/300) }},
	} {
		var d disk
		var got string
		began := time.Now()
		for second := int64(0); second <= 600; second += 5 {
			got = d.judge(diskReading{began.Add(time.Duration(second) * time.Second), c.free(second), 100 * gib}, c.backfill)
			if c.want == "" && got != "" {
				break
			}
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestADiskThatCannotBeReadIsNamed(t *testing.T) {
	folder := t.TempDir()
	if reading, err := readDisk(folder); err != nil || reading.free <= 0 || reading.free > reading.total {
		t.Errorf("%+v, %v", reading, err)
	}
	running(t, func(t *testing.T, m *Monitor) {
		m.SetLimits(Limits{Disks: []string{filepath.Join(folder, "absent")}})
		if found := after(t, m, diskEvery).Problems; len(found) != 1 || found[0].Kind != monitor.FiguresUnread {
			t.Errorf("%q", found)
		}
		m.SetLimits(Limits{})
		if found := after(t, m, diskEvery).Problems; len(found) != 0 {
			t.Errorf("%q", found)
		}
	})
}
