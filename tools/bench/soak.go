package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

// reading is the process's size at one moment.
type reading struct {
	rss                            uint64
	goroutines, files, connections int
}

// soak backfills and follows the tip from a sound node and a flaky one, and watches for growth.
func soak(ctx context.Context, l *lab, blocks int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Shape: sim.Dense, Tip: blocks, Pace: time.Second, TipTime: time.Now()})
	go chain.Grow(ctx)
	// Slow enough that the backfill lasts, and that every row can be compared afterwards.
	throttled := sim.NodeOptions{Slots: 2, CallCost: 20 * time.Millisecond}
	sound, flaky := sim.Serve(chain, throttled), sim.Serve(chain, throttled)
	defer sound.Close()
	defer flaky.Close()
	for _, fault := range []sim.Fault{sim.Down, sim.RateLimited, sim.ServerError, sim.HTMLPage, sim.CutOff, sim.Endless, sim.ShortResults} {
		flaky.Inject(sim.Rule{Fault: fault, Share: 0.02})
	}

	if err := l.reset(ctx); err != nil {
		return err
	}
	p, err := l.start(ctx, l.ours(), job{nodes: []string{sound.URL(), flaky.URL()}, from: 1})
	if err != nil {
		return err
	}
	readings, err := l.watch(ctx, p)
	if err := errors.Join(err, p.stop()); err != nil {
		return err
	}
	lines := []string{"median until\tRSS\tgoroutines\topen files\tdatabase connections"}
	for tenth := range slices.Chunk(readings, len(readings)/10) {
		lines = append(lines, fmt.Sprintf("%v\t%d MiB\t%d\t%d\t%d", l.duration*time.Duration(len(lines))/10,
			median(tenth, func(r reading) uint64 { return r.rss })/mib, median(tenth, func(r reading) int { return r.goroutines }),
			median(tenth, func(r reading) int { return r.files }), median(tenth, func(r reading) int { return r.connections })))
	}
	table(lines...)
	stored, err := truth.Check(ctx, l.url, chain, truth.Want{From: 1, To: chain.Tip(), Partial: true, Rollup: true})
	if err == nil {
		fmt.Printf("%d blocks and %d rows equal the truth, after %d faults; peak RSS %d MiB.\n", stored.Heights, stored.Rows, flaky.Stats().Faulted, p.peak/mib)
	}
	return err
}

// watch takes a hundred readings over the soak's length.
func (l *lab) watch(ctx context.Context, p *process) ([]reading, error) {
	web, err := p.webURL()
	if err != nil {
		return nil, err
	}
	readings := make([]reading, 100)
	for i := range readings {
		select {
		case <-p.done:
			return nil, errors.New("the indexer ended early")
		case <-time.After(l.duration / 100):
		}
		var metrics bytes.Buffer
		if err := fetch(ctx, http.DefaultClient, http.MethodGet, web+"/metrics", "", &metrics); err != nil {
			return nil, err
		}
		r := &readings[i]
		r.rss = p.status().VmRSS
		if err := errors.Join(
			gauge(metrics.Bytes(), "go_goroutines", &r.goroutines), gauge(metrics.Bytes(), "process_open_fds", &r.files),
			l.admin.QueryRow(ctx, `SELECT count(*) FROM pg_stat_activity WHERE datname = 'bench' AND backend_type = 'client backend'`).Scan(&r.connections),
		); err != nil {
			return nil, err
		}
	}
	return readings, nil
}

func gauge(metrics []byte, name string, value *int) (err error) {
	match := regexp.MustCompile(`(?m)^` + name + ` (\d+)$`).FindSubmatch(metrics)
	if match == nil {
		return fmt.Errorf("/metrics lacks %s", name)
	}
	*value, err = strconv.Atoi(string(match[1]))
	return err
}
