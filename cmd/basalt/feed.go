package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/readable"
)

func init() {
	register(command{name: "feed", summary: "Print the tables' changes in commit order, as JSON lines", run: runFeed})
}

func runFeed(ctx context.Context, args []string) error {
	flags := newFlags("feed", "")
	settings := addConfigFlags(flags)
	var p feedPrinter
	var fromNow bool
	flags.Func("after", "go on after the message with this `seq`, or from now (default 0: start with all that is stored)", func(typed string) (err error) {
		p.query.After, fromNow, err = feed.ParsePosition(typed)
		return err
	})
	flags.Func("table", "only this `table`; repeat it for several", func(typed string) error {
		p.query.Tables = append(p.query.Tables, feed.ParseTables(typed)...)
		return nil
	})
	follow := flags.Bool("follow", false, "keep printing new changes, through outages of the database too")
	flags.Bool("json", true, "the output is always JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	return settings.withDatabase(ctx, app.ConnectForReport, func(_ *config.Config, db *app.Database, log *slog.Logger) error {
		p.feed = feed.New(db.DB, app.Tables)
		p.log = log
		err := p.feed.CheckTables(ctx, p.query.Tables)
		if err == nil && fromNow {
			p.query.After, err = p.feed.Now(ctx)
		}
		switch {
		case err == nil && *follow:
			err = p.follow(ctx)
		case err == nil:
			err = p.catchUp(ctx)
		}
		if errors.Is(err, readable.ErrNoTable) || errors.Is(err, feed.ErrPosition) {
			return usagef("%w", err)
		}
		return err
	})
}

type feedPrinter struct {
	feed   *feed.Feed
	log    *slog.Logger
	query  feed.Query
	warned bool // the operator has been told that the database has no feed yet
	away   bool // the last read found the database away
}

// catchUp stops where the feed ended when it began, so that it ends beside a running backfill too.
func (p *feedPrinter) catchUp(ctx context.Context) error {
	for end := int64(-1); end < 0 || p.query.After < end; {
		page, err := p.feed.Read(ctx, p.query)
		if err != nil {
			return err
		}
		if err := p.print(page); err != nil {
			return err
		}
		if end < 0 {
			end = page.Head
		}
	}
	return nil
}

func (p *feedPrinter) follow(ctx context.Context) error {
	for {
		err := p.feed.Follow(ctx, p.query, p.print)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.As(err, new(*os.PathError)), errors.Is(err, feed.ErrPosition), !pg.IsOutage(err):
			return err
		case !p.away:
			p.log.Warn("the database is away; the feed goes on when it is back", "error", err)
			p.away = true
		}
		_ = sleep.For(ctx, 500*time.Millisecond) // the next round sees a stop
	}
}

func (p *feedPrinter) print(page feed.Page) error {
	if page.Provisional && !p.warned {
		p.log.Warn("this database's feed begins when Basalt next indexes into it; until then it gives the stored rows, and no changes")
		p.warned = true
	}
	for _, m := range page.Messages {
		if _, err := os.Stdout.Write(append(m.Body, '\n')); err != nil {
			return err
		}
	}
	p.query.After = page.Next
	p.away = false
	return nil
}
