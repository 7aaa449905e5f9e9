package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/census"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const maxCensus = 1_000_000 // heights

func init() {
	register(command{name: "events", summary: "List the event types in a range, and print their declarations or add them to the config", run: runEvents})
}

func runEvents(ctx context.Context, args []string) error {
	flags := newFlags("events", "[TYPE...]")
	settings := addConfigFlags(flags).withRPC(flags)
	typed := rangeFlags(flags, "to read", "; without a range, the newest 100 are read")
	asJSON := flags.Bool("json", false, "print JSON")
	add := flags.Bool("add", false, "put the declarations of the named types into the config file")
	types, err := flags.parse(args)
	if err != nil {
		return err
	}
	if *add && len(types) == 0 {
		return usagef("-add needs the types to declare, as in basalt events transfer -add; basalt events lists them")
	}
	asked, err := settings.heightsOf(ctx, typed)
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
	return app.WithChain(ctx, cfg, log.Logger, func(client source.Source) error {
		filter := cosmos.Filter{Types: types, AllTypes: len(types) == 0}
		filter.BlockEvents = slices.ContainsFunc(client.Nodes(), func(n source.Node) bool { return n.Kind.BlockEvents })
		if !filter.BlockEvents {
			log.Logger.Warn("REST and gRPC show only the events of transactions; add an RPC endpoint to see the blocks' own")
		}
		bar := newProgress()
		counted, heights, missed, err := app.Census(ctx, cfg, client, asked, filter, bar.heights("reading"))
		bar.clear()
		if err != nil {
			return err
		}
		if counted.Uncounted > 0 {
			log.Logger.Warn("there are too many types to count them all; name the ones you want", "events_left_out", counted.Uncounted)
		}
		if *add {
			err = declare(cfg, settings.Options, types, heights, counted.Types(), *asJSON)
		} else {
			err = printCensus(heights, counted.Types(), *asJSON)
		}
		if err != nil || len(missed.Heights) == 0 {
			return err
		}
		return exitError{fmt.Errorf("heights %v were not read: %s", missed.Heights, missed.Reason), exitHoles}
	})
}

func printCensus(heights span.Range, types []*census.Type, asJSON bool) error {
	if asJSON {
		return printJSON(struct {
			Heights span.Range     `json:"heights"`
			Types   []*census.Type `json:"types"`
		}{heights, append([]*census.Type{}, types...)})
	}
	// The first line break keeps this apart from the last line of a config that it is appended to.
	fmt.Printf("\n# Event types in heights %v: %d.\n", heights, len(types))
	if len(types) == 0 {
		return nil
	}
	return census.Write(os.Stdout, types)
}
