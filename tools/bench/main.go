// Bench measures the built basalt binary, alone or against lava-indexer, on
// a real node or simulated ones, and a PostgreSQL of its own. `make bench` runs it. It reads
// memory and CPU time from /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	basalt, peer string
	juno         string
	runs         int
	blocks       int64
	duration     time.Duration
	real         realNode
}

type scenario struct {
	name   string
	blocks int64 // unless -blocks says otherwise
	run    func(ctx context.Context, l *lab, blocks int64) error
}

var scenarios = []scenario{
	{"real", 0, onRealNode},
	{"tables", 0, chainTables},
	{"lookups", 10_000_000, lookups},
	{"dense", 6_000, dense},
	{"sparse", 10_000, sparse},
	{"scale", 6_000, scale},
	{"bulky", 100, bulky},
	{"tuned", 6_000, tuned},
	{"roundtrip", 6_000, roundTrip},
	{"disk", 6_000, disk},
	{"tip", 300, tip},
	{"hosts", 16_000, hosts},
	{"large", 1_000_000, large},
	{"soak", 5_000_000, soak},
}

func main() {
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	var opts options
	flag.StringVar(&opts.basalt, "basalt", "bin/basalt", "the basalt binary")
	flag.StringVar(&opts.peer, "peer", "", "a lava-indexer binary to compare with")
	flag.StringVar(&opts.juno, "juno", "", "a Juno checkout with its binary in build/, to compare the chain tables with")
	flag.IntVar(&opts.runs, "runs", 3, "runs of each program, of which the median counts")
	flag.Int64Var(&opts.blocks, "blocks", 0, "blocks, in place of the scenario's own number")
	flag.DurationVar(&opts.duration, "duration", time.Hour, "length of the soak")
	flag.StringVar(&opts.real.rpc, "node", "", "the RPC URL of a real node, for the scenario real")
	flag.StringVar(&opts.real.grpc, "node-grpc", "", "its gRPC URL")
	flag.StringVar(&opts.real.rest, "node-rest", "", "its REST URL")
	flag.StringVar(&opts.real.home, "node-home", "", "its home folder, or a stopped copy of it")
	flag.Int64Var(&opts.real.from, "from", 1, "the first height to read from it")
	chosen := flag.String("scenario", "dense,sparse,scale", "some of "+strings.Join(names, ","))
	flag.Parse()

	var selected []scenario
	for name := range strings.SplitSeq(*chosen, ",") {
		i := slices.Index(names, name)
		if i < 0 || opts.runs < 1 {
			fmt.Fprintf(os.Stderr, "bench: want -runs above 0, and scenarios among %s\n", strings.Join(names, ","))
			os.Exit(2)
		}
		selected = append(selected, scenarios[i])
	}
	if err := run(opts, selected); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(opts options, selected []scenario) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := openLab(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	for _, s := range selected {
		if opts.blocks > 0 {
			s.blocks = opts.blocks
		}
		fmt.Printf("\n== %s\n", s.name)
		if err := s.run(ctx, l, s.blocks); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
