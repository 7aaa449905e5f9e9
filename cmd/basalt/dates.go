package main

import (
	"context"
	"errors"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/when"
)

// rangeFlags adds -from and -to, which take a height or a date. purpose and toNote go into their help.
func rangeFlags(flags flagSet, purpose, toNote string) *when.Range {
	asked := &when.Range{}
	add := func(name, usage string, into *when.Bound) {
		flags.Func(name, usage, func(typed string) (err error) {
			*into, err = when.Parse(typed)
			return err
		})
	}
	add("from", "the first `height` "+purpose+", or a date in UTC such as 2025-01-31 or 2025-01-31T14:30", &asked.From)
	add("to", "the last `height` or date "+purpose+toNote, &asked.To)
	return asked
}

// heightsOf returns a range's ends as heights, or 0 where it is open. For a date it asks the nodes.
func (c *configFlags) heightsOf(ctx context.Context, asked *when.Range) (heights span.Range, err error) {
	if !asked.HasDate() {
		return asked.Heights(), nil
	}
	if err := asked.Check(); err != nil {
		return heights, usagef("%w", err)
	}
	cfg, warnings, err := c.read()
	if err != nil {
		printWarnings(warnings)
		return heights, err
	}
	log := newCommandLog(cfg)
	defer log.Close()
	err = app.WithChain(ctx, cfg, log.Logger, func(chain source.Source) (err error) {
		heights, warnings, err = source.NewCalendar(chain).Heights(ctx, *asked)
		printWarnings(warnings)
		return err
	})
	if errors.Is(err, source.ErrNoBlocksThen) {
		return heights, usagef("%w", err)
	}
	return heights, err
}
