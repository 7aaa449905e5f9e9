package console

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// watcher reads a terminal as fast as it is written.
type watcher struct {
	far   *os.File
	bytes atomic.Int64
	// active gives the digit of the active tab each time that the tab bar is drawn.
	active chan byte
}

func watch(far *os.File) *watcher {
	w := &watcher{far: far, active: make(chan byte, 1024)}
	go func() { _, _ = io.Copy(w, far) }() // until the process ends
	return w
}

func (w *watcher) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	if _, label, found := bytes.Cut(p, []byte("\x1b[1;7;36m ")); found && len(label) > 0 {
		w.active <- label[0]
	}
	return len(p), nil
}

// show presses a tab's digit, and times the frame that answers it.
func (w *watcher) show(b *testing.B, digit byte) time.Duration {
	start := time.Now()
	if _, err := w.far.Write([]byte{digit}); err != nil {
		b.Fatal(err)
	}
	for timeout := time.After(harness.Patience); ; {
		select {
		case got := <-w.active:
			if got == digit {
				return time.Since(start)
			}
		case <-timeout:
			b.Fatalf("tab %c was never drawn", digit)
		}
	}
}

func median[T float64 | time.Duration](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// fullSpeed starts a backfill of dense blocks from nodes that answer at once.
func fullSpeed(b *testing.B, args ...string) (_ *site, _ *watcher, stop func()) {
	s := &site{Basalt: newHost(b), t: b}
	url := pgtest.URL(b)
	s.UseDatabase(url)
	s.db = harness.Connect(b, url)
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 5_000_000, Shape: sim.Dense})
	for range 3 {
		args = append(args, "-rpc", simtest.Node(b, chain, sim.NodeOptions{}).URL())
	}
	cmd, far := startOnPTY(b, s.Basalt, args...)
	w := watch(far)
	harness.Eventually(b, "the backfill to be under way", func() bool { return s.db.Covered(payments) > 1000 })
	return s, w, func() {
		if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
			b.Fatal(err)
		}
		if err := cmd.Wait(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkThroughput alternates runs with and without the console. The budget is 3 %.
func BenchmarkThroughput(b *testing.B) {
	const rounds, length = 5, 8 * time.Second
	var rates [2][]float64
	for round := range 2 * rounds {
		headless := (round + round/2) % 2 // either goes first in turn
		measured := b.Run(fmt.Sprint("headless=", headless), func(b *testing.B) {
			s, _, stop := fullSpeed(b, "-headless="+strconv.Itoa(headless))
			before, start := s.db.Covered(payments), time.Now()
			time.Sleep(length)
			rate := float64(s.db.Covered(payments)-before) / time.Since(start).Seconds()
			if stop(); rate == 0 {
				b.Fatal("nothing was stored: the machine is too busy to measure on")
			}
			rates[headless] = append(rates[headless], rate)
			b.ReportMetric(rate, "blocks/s")
		})
		if !measured {
			return
		}
	}
	with, without := median(rates[0]), median(rates[1])
	fmt.Printf("throughput, median of %d: %.0f blocks/s with the console, %.0f headless (from %.0f to %.0f): it costs %.1f %% (budget 3 %%)\n",
		rounds, with, without, slices.Min(rates[1]), slices.Max(rates[1]), 100*(1-with/without))
}

// BenchmarkKeys times the answer to a key during a full-speed backfill. The budget is 50 ms.
func BenchmarkKeys(b *testing.B) {
	// The watcher must not queue behind this process's own simulated nodes.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	s, own, stop := fullSpeed(b)
	defer stop()
	_, far := startOnPTY(b, s.Basalt, "attach")
	attached := watch(far)
	<-attached.active // its first frame

	var waits [2][]time.Duration
	for i := range 400 {
		time.Sleep(time.Duration(10+i%17) * time.Millisecond) // out of step with the frame rate
		w := [2]*watcher{own, attached}[i%2]
		waits[i%2] = append(waits[i%2], w.show(b, "2345671"[i/2%7]).Round(100*time.Microsecond))
	}
	for i, where := range []string{"in the indexer's process", "attached"} {
		sorted := slices.Sorted(slices.Values(waits[i]))
		fmt.Printf("a key, %s: median %v, p95 %v, slowest of %d %v (budget 50ms)\n", where, median(sorted), sorted[len(sorted)*95/100], len(sorted), slices.Max(sorted))
	}
}

// BenchmarkBytes measures what each tab sends at 120x40 during a full-speed backfill. The budget is 5 KB/s.
func BenchmarkBytes(b *testing.B) {
	s, w, stop := fullSpeed(b)
	defer stop()

	// The throughput's noise is larger than the console's cost, so that cost is
	// also taken alone, from a second console that runs as a process of its own.
	attach, far := startOnPTY(b, s.Basalt, "attach")
	watch(far)
	attached := time.Now()
	time.Sleep(15 * time.Second)

	for _, digit := range []byte("3456721") { // the tabs with charts come last, once those are full
		const length = 6 * time.Second
		w.show(b, digit)
		time.Sleep(time.Second)
		before := w.bytes.Load()
		time.Sleep(length)
		fmt.Printf("tab %c sends %.2f KB/s (budget 5)\n", digit, float64(w.bytes.Load()-before)/1000/length.Seconds())
	}

	if err := errors.Join(attach.Process.Signal(syscall.SIGTERM), attach.Wait()); err != nil {
		b.Fatal(err)
	}
	used := attach.ProcessState.UserTime() + attach.ProcessState.SystemTime()
	fmt.Printf("an attached console uses %.2f %% of one core\n", 100*used.Seconds()/time.Since(attached).Seconds())
}
