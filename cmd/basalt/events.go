package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events/census"
	"github.com/basalt-indexer/basalt/internal/pipeline/bisect"
	"github.com/basalt-indexer/basalt/internal/span"
)

const defaultCensus, maxCensus = 100, 1_000_000 // heights

func init() {
	register(command{name: "events", summary: "List the event types in a range, and print declarations for them", run: runEvents})
}

func runEvents(ctx context.Context, args []string) error {
	var asked span.Range
	flags := newFlags("events", "[TYPE...]")
	settings := addConfigFlags(flags).withRPC(flags)
	heightFlag(flags, "from", "the first `height` to read; without a range, the newest 100 are read", &asked.From)
	heightFlag(flags, "to", "the last `height` to read", &asked.To)
	asJSON := flags.Bool("json", false, "print JSON")
	types, err := flags.parse(args)
	if err != nil {
		return err
	}
	if asked.From > 0 && asked.To > 0 && (asked.Empty() || asked.Len() > maxCensus) {
		return usagef("-from and -to must name from 1 to %d heights, the lower first", maxCensus)
	}
	cfg, err := settings.load()
	if err != nil {
		return err
	}
	log := newCommandLog(cfg)
	defer log.Close()
	return withChain(ctx, cfg, log.Logger, func(client *cosmos.Client) error {
		filter := cosmos.Filter{Types: types, AllTypes: len(types) == 0}
		filter.BlockEvents = slices.ContainsFunc(cfg.Network.Endpoints, func(e config.Endpoint) bool { return e.Kind == config.KindRPC })
		if !filter.BlockEvents {
			log.Logger.Warn("REST shows only the events of transactions; add an RPC endpoint to see the blocks' own")
		}
		fetcher := bisect.New(client)
		heights := censusRange(asked, fetcher.Held(filter).Hull())
		counted, missed, err := takeCensus(ctx, cfg, fetcher, heights, filter)
		if err != nil {
			return err
		}
		if counted.Uncounted > 0 {
			log.Logger.Warn("there are too many types to count them all; name the ones you want", "events_left_out", counted.Uncounted)
		}
		if err := printCensus(heights, counted.Types(), *asJSON); err != nil || len(missed.Heights) == 0 {
			return err
		}
		return exitError{fmt.Errorf("heights %v were not read: %s", missed.Heights, missed.Reason), exitHoles}
	})
}

// censusRange fills in the ends that the flags left out.
func censusRange(asked, held span.Range) span.Range {
	switch {
	case asked.From == 0:
		to := cmp.Or(asked.To, held.To)
		return span.Range{From: min(held.From, to), To: to}.Tail(defaultCensus)
	case asked.To == 0:
		return span.Range{From: asked.From, To: max(held.To, asked.From)}.Head(defaultCensus)
	}
	return asked
}

func takeCensus(ctx context.Context, cfg *config.Config, fetcher *bisect.Fetcher, heights span.Range, filter cosmos.Filter) (*census.Census, bisect.Missed, error) {
	var (
		counted census.Census
		mu      sync.Mutex
		done    int64
		bar     = newProgress()
		show    = bar.heights("reading")
	)
	defer bar.clear()
	missed, err := fetcher.Walk(ctx, bisect.Walk{
		Heights: span.Set{heights}, Workers: cfg.Indexer.Workers(), Batch: batchSize(cfg),
		Filter: func(span.Range) cosmos.Filter { return filter },
		Visit: func(part span.Range, batch *cosmos.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			counted.Add(batch.Blocks)
			done += part.Len()
			show(done, heights.Len())
			return nil
		},
	})
	return &counted, missed, err
}

func printCensus(heights span.Range, types []*census.Type, asJSON bool) error {
	if asJSON {
		return printJSON(struct {
			Heights span.Range     `json:"heights"`
			Types   []*census.Type `json:"types"`
		}{heights, append([]*census.Type{}, types...)})
	}
	// The first line break keeps this apart from the last line of a config that it is appended to.
	if fmt.Printf("\n# Event types in heights %v: %d.\n", heights, len(types)); len(types) == 0 {
		return nil
	}
	return census.Write(os.Stdout, types)
}
