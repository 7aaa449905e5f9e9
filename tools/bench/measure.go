package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

const mib = 1 << 20

const isCovered = `SELECT coalesce(range_agg(int8range(from_height, to_height, '[]')) @> int8range($1, $2, '[]'), false)
	FROM app.indexer_ranges WHERE handler = 'lava_relay_payment' AND to_height >= $1`

// course is a chain and the node that serves it.
type course struct {
	chain *sim.Chain
	node  *sim.Node
}

func newCourse(shape sim.Shape, blocks int64, opts sim.NodeOptions) course {
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Shape: shape, Tip: blocks, TipTime: time.Now()})
	chain.Prerender(opts.Dialect)
	return course{chain, sim.Serve(chain, opts)}
}

func (c course) job(from, to int64) job {
	return job{nodes: []string{c.node.URL()}, from: from, to: to}
}

// sample is one run.
type sample struct {
	wall, cpu time.Duration
	around    usage
	peak      uint64
	read      int64
	rows      int64
}

// observe fills in what a run cost PostgreSQL and the node.
func (l *lab) observe(c course, run func() (sample, error)) (sample, error) {
	before, read := l.usage(), c.node.Stats().Bytes
	s, err := run()
	s.around = l.usageSince(before)
	s.read = c.node.Stats().Bytes - read
	return s, err
}

// index runs a program over some heights, from its start.
func (l *lab) index(ctx context.Context, prog program, c course, from, to int64) (sample, error) {
	return l.observe(c, func() (sample, error) { return l.runToEnd(ctx, prog, c.job(from, to)) })
}

func (l *lab) runToEnd(ctx context.Context, prog program, j job) (sample, error) {
	p, err := l.start(ctx, prog, j)
	if err != nil {
		return sample{}, err
	}
	if prog.peer {
		err = l.killWhenCovered(ctx, p, j.from, j.to)
	} else {
		err = p.wait()
	}
	return sample{wall: p.wall, cpu: p.cpu(), peak: p.peak}, err
}

// backfill indexes the first blocks into an empty database, and checks the result.
func (l *lab) backfill(ctx context.Context, prog program, c course, blocks int64) (sample, error) {
	if prog.peer {
		return l.peerBackfill(ctx, namesOf(c.chain, blocks), func() (sample, error) { return l.checked(ctx, prog, c, blocks) })
	}
	if err := l.reset(ctx); err != nil {
		return sample{}, err
	}
	return l.checked(ctx, prog, c, blocks)
}

func (l *lab) checked(ctx context.Context, prog program, c course, blocks int64) (sample, error) {
	s, err := l.index(ctx, prog, c, 1, blocks)
	if err != nil {
		return s, err
	}
	stored, err := truth.Check(ctx, l.url, c.chain, truth.Want{From: 1, To: blocks, Rollup: prog.rollup})
	if err != nil {
		return s, fmt.Errorf("%s: %w", prog.name, err)
	}
	s.rows = stored.Rows
	return s, nil
}

// entrant is one line of a comparison.
type entrant struct {
	name    string
	blocks  int64
	run     func() (sample, error)
	samples []sample
}

func (l *lab) entrant(ctx context.Context, prog program, c course, blocks int64) *entrant {
	return &entrant{name: prog.name, blocks: blocks, run: func() (sample, error) { return l.backfill(ctx, prog, c, blocks) }}
}

// race runs the entrants in turn, several times over, and prints the medians.
func (l *lab) race(entrants ...*entrant) error {
	for round := range l.runs {
		for _, e := range entrants {
			s, err := e.run()
			if err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "  run %d of %d: %s %s\n", round+1, l.runs, e.name, seconds(s.wall))
			e.samples = append(e.samples, s)
		}
	}
	lines := []string{"\tblocks\trows\tread\twall\tfastest\tslowest\tblocks/s\tCPU\tPostgreSQL CPU\tnode CPU\tpeak RSS"}
	for _, e := range entrants {
		walls := sorted(e.samples, func(s sample) time.Duration { return s.wall })
		lines = append(lines, fmt.Sprintf("%s\t%d\t%d\t%s\t%s\t%s\t%s\t%.0f\t%s\t%s\t%s\t%d MiB",
			e.name, e.blocks, e.samples[0].rows, e.read(),
			seconds(e.wall()), seconds(walls[0]), seconds(walls[len(walls)-1]), float64(e.blocks)/e.wall().Seconds(),
			seconds(median(e.samples, func(s sample) time.Duration { return s.cpu })),
			seconds(median(e.samples, func(s sample) time.Duration { return s.around.postgres })),
			seconds(e.nodeCPU()), e.peak()/mib))
	}
	table(lines...)
	return nil
}

func (e *entrant) wall() time.Duration {
	return median(e.samples, func(s sample) time.Duration { return s.wall })
}

func (e *entrant) nodeCPU() time.Duration {
	return median(e.samples, func(s sample) time.Duration { return s.around.node })
}

// read is a dash for a real node, which does not count what it sends.
func (e *entrant) read() string {
	if bytes := median(e.samples, func(s sample) int64 { return s.read }); bytes > 0 {
		return fmt.Sprint(bytes/mib, " MiB")
	}
	return "-"
}

// peak is the highest of all runs.
func (e *entrant) peak() uint64 {
	return slices.Max(sorted(e.samples, func(s sample) uint64 { return s.peak }))
}

func sorted[S any, V cmp.Ordered](samples []S, value func(S) V) []V {
	values := make([]V, len(samples))
	for i, s := range samples {
		values[i] = value(s)
	}
	slices.Sort(values)
	return values
}

func median[S any, V ~int | ~int64 | ~uint64](samples []S, value func(S) V) V {
	values := sorted(samples, value)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// percentile is by nearest rank.
func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*p+99)/100-1]
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// table prints lines of tab-separated cells.
func table(lines ...string) {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(w, strings.Join(lines, "\t\n")+"\t")
	_ = w.Flush()
}
