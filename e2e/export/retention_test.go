package export_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

func TestRetentionSaysWhatGoesAndEveryReaderSeesItAsExpired(t *testing.T) {
	s := newSite(t, "chain_tables: [blocks]")
	s.MustRun("-to", "240")
	const count = "SELECT count(*)::text FROM app.relay_payments"
	stored := s.lines(count)
	totals := s.lines(rollupTotals)
	s.says(s.MustRun("retention", "-keep", "90d"), "240 rows of chain_blocks (heights 1-240, 2025-01-01 to 2025-01-11)")

	// Age counts from the chain's newest block, and an operator who stops in time loses nothing.
	s.Setenv("INDEXER_KEEP", "100h30m")
	p := s.Start()
	p.WaitLog(`indexer.keep will remove 139 rows of chain_blocks \(heights 1-139`)
	p.Stop()
	s.same("rows after the notice", s.lines(count), stored)

	s.db.Exec("INSERT INTO app.indexer_expired (handler, keep) SELECT handler, '100h30m' FROM app.indexer_ranges") // as if it had been waited out
	p = s.Start()
	type list []struct{ From, To int64 }
	var status struct {
		Handlers []struct {
			Ranges, Gaps list
			Expired      list    `json:"expired_ranges"`
			Percent      float64 `json:"window_pct"`
		}
	}
	p.Until("the status", func() bool {
		reply, err := http.Get(p.WebURL() + "/api/status")
		if err != nil {
			return false
		}
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		return json.Unmarshal(body, &status) == nil && strings.Count(string(body), `"ranges":[{"from":140,"to":240}]`) == 2
	})
	for _, h := range status.Handlers {
		if len(h.Gaps) > 0 || len(h.Expired) != 1 || h.Expired[0].To != 139 {
			t.Errorf("a handler's status is %+v", h)
		}
	}
	p.Stop()
	s.same("the rollup", s.lines(rollupTotals), totals)
	s.says(s.MustRun("verify"), "expired, so not checked: 1-139")
	s.says(s.Expect(3, "reindex", "-from", "10", "-to", "20"), "have expired")
	s.says(s.MustRun("export", "relay_payments", "-from", "100"), "heights 100-139 have expired")

	mirror := map[int64]int{}
	for line := range strings.Lines(s.MustRun("feed", "-table", "chain_blocks").Stdout) {
		var message struct {
			From, To int64
			Rows     []struct {
				Height int64 `json:"block_height"`
			}
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatal(err)
		}
		for height := message.From; height <= message.To; height++ {
			delete(mirror, height)
		}
		for _, row := range message.Rows {
			mirror[row.Height]++
		}
	}
	removal := harness.Value[bool](s.db, "SELECT heights = '{[1,140)}' FROM app.indexer_feed WHERE table_name = 'chain_blocks' ORDER BY seq DESC LIMIT 1")
	if len(mirror) != 101 || !removal {
		t.Errorf("the feed gives %d blocks; it ends with the removal: %v", len(mirror), removal)
	}
}
