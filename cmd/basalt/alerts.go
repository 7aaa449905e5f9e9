package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/basalt-indexer/basalt/internal/alert"
)

func init() {
	register(command{name: "alerts test", summary: "Send a test message to each alert webhook, and ping the heartbeat", run: runAlertsTest})
}

func runAlertsTest(ctx context.Context, args []string) error {
	flags := newFlags("alerts test", "")
	settings := addConfigFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	cfg, err := settings.load()
	if err != nil {
		return err
	}
	trials, err := alert.Try(ctx, cfg.Alerts, cfg.Instance, cfg.Network.ChainID)
	if err != nil {
		return err
	}
	if len(trials) == 0 {
		return usagef("there is nobody to tell; set alerts.webhooks or alerts.heartbeat in the config")
	}
	if *asJSON {
		err = printJSON(trials)
	} else {
		table := newColumns("RECEIVER", "FORMAT", "RESULT")
		for _, trial := range trials {
			table.row(trial.Receiver, trial.Format, cmp.Or(trial.Error, "delivered"))
		}
		table.print()
	}
	if slices.ContainsFunc(trials, func(trial alert.Trial) bool { return trial.Error != "" }) {
		return errors.New("the test did not reach every receiver; check their URLs")
	}
	return err
}
