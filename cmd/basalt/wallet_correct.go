package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

func init() {
	register(command{name: "wallet corrections", summary: "List the corrections, undone ones too", run: runWalletCorrections})
}

func runWalletCorrect(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet correct", "ADDRESS", oneChainUsage)
	cmd := monitor.Command{Op: monitor.CorrectWallet}
	c := &cmd.Correction
	flags.StringVar(&c.Action, "action", "", "the action, by its `id`, its signal's id or its transaction's hash")
	flags.StringVar(&c.Token, "token", "", "the token, by `address` or symbol: for -spam, for an opening lot's -cost, or to narrow -action")
	flags.StringVar(&c.Counterparty, "counterparty", "", "give -nature to all moves from and to this `address`, later ones too")
	flags.StringVar(&c.Price, "price", "", "the action's price, in `dollars` for a whole token")
	flags.StringVar(&c.Nature, "nature", "", "the `nature`: trade, transfer, own_transfer or income")
	flags.StringVar(&c.Cost, "cost", "", "what the whole opening lot, or own transfer, cost in `dollars`")
	flags.StringVar(&c.Acquired, "acquired", "", "the `date` on which that lot was acquired")
	flags.StringVar(&c.Spam, "spam", "", "whether the token is spam in this wallet: `yes` or no")
	flags.BoolVar(&c.Ignore, "ignore", false, "keep the action out of the ledger")
	flags.StringVar(&c.Note, "note", "", "a `text` that says why")
	addresses, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	if len(addresses) > 1 {
		return usagef("wallet correct takes one address, and was also given %.70q: name an action with -action", addresses[1])
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		keys, err := search.OneEach(ctx, addresses)
		if err != nil {
			return err
		}
		cmd.Wallet = overview.KeyOf(keys[0])
		result, err := ops.Table{Wallets: search.Wallets}.Do(ctx, cmd)
		if err != nil {
			return err
		}
		made, err := search.Wallets.Store.CorrectionsFrom(ctx, keys[0], result.ID, int(result.Count))
		if err != nil {
			return err
		}
		return printResult(result, flags.json, made)
	})
}

func runWalletUndo(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet undo", "NUMBER", "has no effect: a correction's number is enough")
	numbers, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	id, err := strconv.ParseInt(numbers[0], 10, 64)
	if err != nil || len(numbers) > 1 {
		return usagef("wallet undo takes one number, of those that basalt wallet corrections lists")
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		result, err := ops.Table{Wallets: search.Wallets}.Do(ctx, monitor.Command{Op: monitor.UndoCorrection, Correction: monitor.Correction{ID: id}})
		if err != nil {
			return err
		}
		return printResult(result, flags.json, outcomeOf(result))
	})
}

func runWalletCorrections(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet corrections", "[ADDRESS|OWNER...]", trackedChainUsage)
	flags.reports = true
	names, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		all, err := search.Corrections(ctx, names)
		switch {
		case err != nil:
			return err
		case flags.json:
			return printJSON(all)
		case len(all) == 0:
			fmt.Fprintln(os.Stderr, "No corrections. Make one with: basalt wallet correct ADDRESS")
		default:
			printCorrections(all)
		}
		return nil
	})
}

func printCorrections(all []store.Correction) {
	table := newColumns("NUMBER", "MADE (UTC)", "WALLET", "CHAIN", "STANDING", "CORRECTION", "NOTE")
	for _, c := range all {
		table.row(strconv.FormatInt(c.ID, 10), c.Created.Format(time.DateTime), c.Wallet, c.Chain.Network().Name, string(c.Standing), c.String(), c.Note)
	}
	table.print()
}
