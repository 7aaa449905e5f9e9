package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

var snapshot = monitor.Status{
	State: monitor.Backfilling, Process: monitor.Process{Blocks: true}, Chain: monitor.Chain{ID: "lava\x1b[2J", Tip: 2000, Lag: 3},
	Rates: monitor.Rates{Blocks: 12.34, Rows: 600}, Dead: monitor.DeadCounts{Permanent: 2, Dismissed: 5},
	Handlers: []monitor.Handler{
		{Name: "done", Window: span.Range{From: 1, To: 2000}, Indexed: 2000},
		{Name: "behind", Window: span.Range{From: 1, To: 2000}, Indexed: 500, ETA: 121500 * time.Millisecond},
	},
	Endpoints: []monitor.Endpoint{{Name: "node", Kind: "rpc", Health: monitor.Down, Reason: "refused\n\x1b]0;x\a"}},
}

func TestProgressReportsTheHandlerFurthestBehind(t *testing.T) {
	want := "[state=backfilling percent=25 blocks_per_sec=12.3 rows_per_sec=600 eta=2m2s tip=2000 lag=3 dead_letters=2]"
	if got := fmt.Sprint(Progress(snapshot)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestStatusIsPlainText(t *testing.T) {
	got := Status(snapshot)
	if strings.ContainsAny(got, "\x1b\a\t") {
		t.Errorf("control characters in %q", got)
	}
	for _, want := range []string{"tip 2,000, lag 3", "behind 1–2,000 25.00 % 2 min", "node rpc down – 0 – – 0 refused"} {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
