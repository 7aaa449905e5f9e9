package lcd

import (
	"errors"
	"math/big"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
	"github.com/basalt-indexer/basalt/internal/testkit/snapshottest"
	"github.com/basalt-indexer/basalt/internal/timeline"
)

func client(t *testing.T, url, chainID string) *Client {
	c, err := New(Options{Node: fleet.Spec{URL: url}, ChainID: chainID, Cooldown: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestNearestOnTheRecordedBlocks(t *testing.T) {
	node := snapshottest.NewNode(t)
	c := client(t, node.URL, snapshottest.ChainID)
	for _, height := range []int64{55, 56, 100, 153} {
		from := node.TimeOf(height)
		half := node.TimeOf(height+1).Sub(from) / 2
		for at, want := range map[time.Time]int64{from: height, from.Add(half): height, from.Add(half + 1): height + 1} {
			if got, err := c.Nearest(t.Context(), at); err != nil || got != (Block{want, node.TimeOf(want)}) {
				t.Errorf("at %s: %v, %v; want block %d", at, got, err, want)
			}
		}
	}
	if _, err := c.Nearest(t.Context(), node.TimeOf(55).Add(-time.Second)); !errors.Is(err, timeline.ErrBeforeOldest) || !hopeless.Is(err) {
		t.Errorf("before the oldest block: %v", err)
	}
	if _, err := c.Nearest(t.Context(), node.TimeOf(154).Add(time.Second)); !errors.Is(err, snapshot.ErrNotReached) {
		t.Errorf("after the tip: %v", err)
	}
	if _, err := client(t, node.URL, "lava-mainnet-1").Nearest(t.Context(), node.TimeOf(99)); err == nil || !strings.Contains(err.Error(), `"lava-local-1"`) {
		t.Errorf("another chain: %v", err)
	}
}

func TestNearestAmongMillionsOfBlocks(t *testing.T) {
	chain := sim.NewChain(sim.ChainOptions{Tip: 5_000_000})
	var requests atomic.Int64
	node := simtest.Node(t, chain, sim.NodeOptions{Earliest: 3_000_000, OnRequest: func(sim.Request) { requests.Add(1) }})
	c := client(t, node.URL(), chain.ID())
	lift := node.Inject(sim.Rule{Fault: sim.OtherBlock, From: 3_000_000, To: 4_999_999})
	if got, err := c.Nearest(t.Context(), chain.TimeOf(3_456_789)); fleet.ClassOf(err) != fleet.BadReply {
		t.Errorf("believed another height's block: %v, %v", got, err)
	}
	lift()
	requests.Store(0)
	if got, err := c.Nearest(t.Context(), chain.TimeOf(3_456_789).Add(time.Second)); got.Height != 3_456_789 || requests.Load() > 45 {
		t.Errorf("%v, %v after %d requests", got, err, requests.Load())
	}
}

func FuzzCoinUnits(f *testing.F) {
	for _, amount := range []string{"8203400.000000000000000000", "0", "1.5", "-1", "1e3", "+1", "1.0.0", "", strings.Repeat("9", 41)} {
		f.Add(amount)
	}
	f.Fuzz(func(t *testing.T, amount string) {
		units, err := Coin{Amount: amount}.Units()
		if err != nil {
			return
		}
		exact, ok := new(big.Rat).SetString(amount + strings.Repeat(".", 1-strings.Count(amount, ".")))
		if !ok || exact.Cmp(new(big.Rat).SetInt(units)) != 0 || units.Sign() < 0 || len(units.String()) > maxDigits {
			t.Errorf("%q was read as %v", amount, units)
		}
	})
}
