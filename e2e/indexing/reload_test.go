package indexing_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
)

// watchReadiness waits until a process is ready, and then keeps asking. stop returns each other answer.
func watchReadiness(t *testing.T, p *harness.Process) (stop func() []string) {
	url := p.WebURL() + "/readyz"
	ask := func() string {
		reply, err := http.Get(url)
		if err != nil {
			return err.Error()
		}
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		return string(body)
	}
	p.Until("readiness", func() bool { return ask() == "ok" })
	ctx, cancel := context.WithCancel(t.Context())
	answers := make(chan []string, 1)
	go func() {
		var others []string
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if answer := ask(); answer != "ok" {
				others = append(others, answer)
			}
		}
		answers <- others
	}()
	return func() []string {
		cancel()
		return <-answers
	}
}

// Nothing slows the nodes, and each reload takes away the one that the fetches under way are at.
func TestReloadsUnderAFullSpeedBackfillLoseNoRowAndStayReady(t *testing.T) {
	const stretch = 3000
	s := newSite(t, stretch)
	s.chain = sim.NewChain(sim.ChainOptions{Seed: 7, Tip: stretch, TipTime: time.Now(), Pace: time.Millisecond}) // or its tip has stalled
	nodes := []*sim.Node{s.node(sim.NodeOptions{}), s.node(sim.NodeOptions{})}
	s.use("tip_poll_interval: 20ms", nodes[0])
	p := s.Start("-headless")
	unready := watchReadiness(t, p)
	rounds, underWay := harness.Rounds(5, 40), 0
	for round := 1; round <= rounds; round++ {
		before := s.db.Covered(payments)
		s.chain.Advance(before + stretch - s.chain.Tip()) // so that there is always as much history to go
		p.Until("the backfill", s.covers(before+1))
		s.use(fmt.Sprintf("tip_poll_interval: 20ms, fetch_workers: %d", 4+round), nodes[round%2])
		wantText(t, s.MustRun("reload", "-pid", fmt.Sprint(p.Pid())).Stdout, "3 changes applied")
		if s.db.Covered(payments) < s.chain.Tip() {
			underWay++
		}
	}
	p.Until("the tip", s.covers(s.chain.Tip()))
	if reasons := unready(); len(reasons) > 0 {
		t.Errorf("/readyz failed: %q", slices.Compact(reasons))
	}
	p.Stop()
	s.checkComplete()
	runs := harness.Value[int](s.db, `SELECT count(*)::int FROM app.indexer_runs WHERE ended_at IS NOT NULL`)
	if underWay == 0 || runs != rounds+1 {
		t.Errorf("%d of %d reloads met the backfill, and %d runs ended in order", underWay, rounds, runs)
	}
}

func TestEventsAreAddedToTheFileAndReloaded(t *testing.T) {
	s := newSite(t, 100)
	s.Configure("# Mine.", harness.Network(harness.RPC(s.node(sim.NodeOptions{}).URL())), "# The end.")
	p := s.Start("-headless")
	p.Until("the payments", s.covers(100))
	wantText(t, s.MustRun("events", "transfer", "-add").Stdout, "Added 1 declaration", "+  - name: transfer")
	wantText(t, s.MustRun("events", "-add", "lava_delegate_to_provider", "transfer").Output(), "Added 1 declaration", "transfer is declared already")
	wantText(t, s.Expect(1, "events", "-add", "message", "no_such_type").Stderr, "nothing was added")
	s.Expect(2, "events", "-add")
	file, _ := os.ReadFile(filepath.Join(s.Dir, "config.yml"))
	if text := string(file); !strings.HasPrefix(text, "# Mine.\n") || !strings.HasSuffix(text, "# The end.\n") || strings.Count(text, "\n  - name:") != 2 {
		t.Errorf("the file is now:\n%s", text)
	}

	p.Signal(syscall.SIGHUP) // it is not a reload
	s.WriteFile("config.yml", string(file)+"events: []\n")
	wantText(t, s.Expect(2, "reload").Stderr, "nothing has changed", "already set on line")
	s.WriteFile("config.yml", string(file))
	wantText(t, s.MustRun("reload").Stdout, "events[transfer]: added", "events[lava_delegate_to_provider]: added")
	p.Until("the new tables", func() bool { return s.db.Covered("transfer")+s.db.Covered("lava_delegate_to_provider") == 200 })
	if rows, want := harness.Value[int](s.db, `SELECT count(*)::int FROM app.transfer`), len(eventLines(s.chain, "transfer", nil)); rows != want {
		t.Errorf("%d transfers, want %d", rows, want)
	}

	s.MustRun("workers", "3")
	wantText(t, s.Expect(1, "config", "save").Output(), "+  fetch_workers: 3", "nothing was written")
	wantText(t, s.MustRun("config", "save", "-yes").Stdout, "Saved 1 change")
	wantText(t, s.MustRun("config", "check").Stdout, "up to 3")
	p.Stop()
}
