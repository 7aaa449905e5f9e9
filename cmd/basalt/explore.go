package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/explore"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/report"
)

func init() {
	register(command{name: "tx", summary: "Print a stored transaction, with its messages and events", run: runTx})
	register(command{name: "address", summary: "List the stored transactions that name an address, newest first", run: runAddress})
}

const maxListed = 100_000

func runTx(ctx context.Context, args []string) error {
	flags := newFlags("tx", "HASH")
	settings := addConfigFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	query, err := parseLookup(flags, args)
	if err != nil {
		return err
	}
	if query.Hash == "" {
		return usagef("want a transaction's hash, which has 64 hex digits; basalt address takes an address")
	}
	return settings.withExplorer(ctx, func(explorer monitor.Explorer) error {
		found, err := collect(ctx, explorer, query, 1)
		if err != nil {
			return err
		}
		if len(found.Items) == 0 {
			return errors.New("no stored transaction has that hash; its height may not be indexed yet, and without -tables only those that made rows are known")
		}
		tx, err := explorer.Transaction(ctx, found.Items[0].TxKey)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(tx)
		}
		_, err = fmt.Print(report.Transaction(tx))
		return err
	})
}

// history is what `basalt address -json` prints.
type history struct {
	Address      string              `json:"address"`
	Transactions []monitor.TxSummary `json:"transactions"`
	Next         string              `json:"next,omitempty"`
}

func runAddress(ctx context.Context, args []string) error {
	flags := newFlags("address", "ADDRESS")
	settings := addConfigFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	limit := flags.Int("limit", 50, "stop after this `number` of transactions, and the rest of the last one's block")
	after := flags.String("after", "", "go on from the `next` of an earlier call")
	query, err := parseLookup(flags, args)
	switch {
	case err != nil:
		return err
	case query.Address == "":
		return usagef("want a whole address; basalt tx takes a hash")
	case *limit < 1 || *limit > maxListed:
		return usagef("-limit goes from 1 to %s", format.Int(maxListed))
	}
	query.After = *after
	return settings.withExplorer(ctx, func(explorer monitor.Explorer) error {
		found, err := collect(ctx, explorer, query, *limit)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(history{query.Address, found.Items, found.Next})
		case len(found.Items) == 0:
			fmt.Println("No stored transaction names that address.")
			return nil
		}
		_, err = fmt.Print(report.History(found.Items))
		if found.Next != "" {
			fmt.Fprintf(os.Stderr, "For older ones, add -after %q.\n", found.Next)
		}
		return err
	})
}

func parseLookup(flags flagSet, args []string) (monitor.TxQuery, error) {
	operands, err := flags.parse(args)
	switch {
	case err != nil:
		return monitor.TxQuery{}, err
	case len(operands) == 0:
		return monitor.TxQuery{}, flags.missingOperand()
	case len(operands) > 1:
		return monitor.TxQuery{}, usagef("basalt %s takes one %s", flags.Name(), flags.operands)
	}
	query, err := monitor.ParseLookup(operands[0])
	if errors.Is(err, monitor.ErrNoLookup) { // the command says which it wants
		return query, nil
	}
	return query, err
}

func (c *configFlags) withExplorer(ctx context.Context, run func(monitor.Explorer) error) error {
	return c.withDatabase(ctx, app.ConnectForReport, func(_ *config.Config, db *app.Database, _ *slog.Logger) error {
		return run(explore.New(db.DB, app.Tables, explore.ForShell))
	})
}

// collect pages until it has limit transactions, and the rest of the last one's block.
func collect(ctx context.Context, explorer monitor.Explorer, query monitor.TxQuery, limit int) (monitor.Page[monitor.TxSummary], error) {
	bar := newProgress()
	defer bar.clear()
	all := monitor.Page[monitor.TxSummary]{Items: []monitor.TxSummary{}}
	for {
		page, err := explorer.Transactions(ctx, query)
		if err != nil {
			return all, err
		}
		for _, tx := range page.Items {
			if n := len(all.Items); n >= limit && all.Items[n-1].Height != tx.Height {
				all.Next = fmt.Sprint(all.Items[n-1].Height)
				return all, nil
			}
			all.Items = append(all.Items, tx)
		}
		// A search's page ends with a block, and may have far to go for another transaction.
		if page.Next == "" || page.Searched > 0 && len(all.Items) >= limit {
			all.Next = page.Next
			return all, nil
		}
		if page.Searched > 0 {
			bar.show("searching the tables, at height "+format.Int(page.Searched), false)
		}
		query.After = page.Next
	}
}
