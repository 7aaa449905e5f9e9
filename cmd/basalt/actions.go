package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Every action of the table is a command.
func init() {
	for _, action := range ops.Actions {
		register(command{name: action.Name, summary: action.Summary, run: func(ctx context.Context, args []string) error {
			switch {
			case action.Op == monitor.Verify:
				return runVerify(ctx, args)
			case action.Op == monitor.Reindex:
				return runReindex(ctx, args)
			case action.Op == monitor.RebuildWallets:
				return runWalletRebuild(ctx, args)
			case action.Op == monitor.AddWallet:
				return runWalletAdd(ctx, args)
			case action.Op == monitor.ReindexWallets:
				return runWalletReindex(ctx, args)
			case action.Op == monitor.CorrectWallet:
				return runWalletCorrect(ctx, args)
			case action.Op == monitor.UndoCorrection:
				return runWalletUndo(ctx, args)
			case action.Op == monitor.SaveConfig:
				return runConfigSave(ctx, args)
			case action.On == ops.OneWallet:
				return changeWallets(ctx, action, args)
			case action.On == ops.Sinks:
				return moveSink(ctx, action, args)
			case action.On == ops.DeadLetters:
				return runDead(ctx, action, args)
			}
			return runOnProcess(ctx, action, args)
		}})
	}
}

// runOnProcess sends a command to a running process, which it finds as attach does.
func runOnProcess(ctx context.Context, action ops.Action, args []string) error {
	cmd := monitor.Command{Op: action.Op}
	var usage string
	for _, operand := range action.Operands {
		usage += operand.Name + " "
	}
	flags := newFlags(action.Name, usage+targetOperand)
	addArguments(flags, action.Flags, &cmd)
	asJSON := flags.Bool("json", false, "print JSON")
	target, err := parseTarget(flags, args, len(action.Operands))
	if action.Op == monitor.Reload && errors.As(err, new(*config.Error)) {
		return app.NotReloaded(err)
	} else if err != nil {
		return err
	}
	for i, operand := range action.Operands {
		if err := operand.Read(target.operands[i], &cmd); err != nil {
			return usagef("%s is %.40q: %w", operand.Name, target.operands[i], err)
		}
	}
	client, _, err := target.connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	result, err := client.Do(ctx, cmd)
	if err != nil {
		return err
	}
	return printResult(result, *asJSON, outcomeOf(result))
}

func addArguments(flags flagSet, arguments []ops.Argument, into *monitor.Command) {
	for _, argument := range arguments {
		argument.Define(flags.FlagSet, into)
	}
}

// outcome is what most actions print as JSON.
type outcome struct {
	Message string `json:"message"`
	Count   int64  `json:"count"`
	// Only commands on the settings have these.
	Changes []monitor.SettingChange `json:"changes,omitempty"`
	Diff    []string                `json:"diff,omitempty"`
	Notes   []string                `json:"notes,omitempty"`
}

func outcomeOf(r monitor.Result) outcome {
	return outcome{Message: r.Message, Count: r.Count, Changes: r.Changes, Diff: r.Diff, Notes: r.Notes}
}

// printResult prints what a command did or, as JSON, the report.
func printResult[T any](result monitor.Result, asJSON bool, report T) error {
	if result.Warning != "" {
		printWarnings([]string{result.Warning})
	}
	printWarnings(result.Notes)
	if asJSON {
		return printJSON(report)
	}
	for _, line := range append([]string{result.Message}, result.Details()...) {
		if _, err := fmt.Println(text.Clean(line)); err != nil {
			return err
		}
	}
	return nil
}
