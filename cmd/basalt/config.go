package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/basalt-indexer/basalt/internal/aggregate"
	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

func init() {
	register(command{name: "config check", summary: "Validate the settings, without connecting to anything", run: runConfigCheck})
}

// configReport is what `basalt config check -json` prints.
type configReport struct {
	Valid    bool             `json:"valid"`
	Problems []string         `json:"problems"`
	Warnings []string         `json:"warnings"`
	Settings []settingSummary `json:"settings"`
}

type settingSummary struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func runConfigCheck(_ context.Context, args []string) error {
	flags := newFlags("config check", "")
	settings := addConfigFlags(flags).withRPC(flags).withTables(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	cfg, warnings, err := settings.read()
	report := configReport{Problems: []string{}, Warnings: append([]string{}, warnings...), Settings: []settingSummary{}}
	if err == nil {
		err = app.Check(cfg)
	}
	if err != nil {
		report.Problems = strings.Split(err.Error(), "\n")
	} else {
		folder := aggregate.Read(cfg.AggregatesDir)
		report.Problems = append(report.Problems, folder.Problems...)
		report.Warnings = append(report.Warnings, folder.Warnings...)
		report.Settings = summarise(cfg, folder)
	}
	report.Valid = len(report.Problems) == 0

	if *asJSON {
		err = printJSON(report)
	} else {
		printWarnings(report.Warnings)
	}
	if !report.Valid {
		return &config.Error{Problems: report.Problems}
	}
	if *asJSON {
		return err
	}
	var table columns
	for _, s := range report.Settings {
		table.row(s.Name, s.Value)
	}
	table.print()
	fmt.Println("\nThe settings are valid.")
	return nil
}

// summarise shows what the settings come to. Of a node's URL it shows the host alone.
func summarise(cfg *config.Config, folder aggregate.Folder) (lines []settingSummary) {
	add := func(name, format string, args ...any) {
		lines = append(lines, settingSummary{name, text.Clean(fmt.Sprintf(format, args...))})
	}
	add("file", "%s", cmp.Or(cfg.File, "none"))
	if cfg.Instance != "" {
		add("instance", "%s", cfg.Instance)
	}
	if x := cfg.Indexer; len(cfg.Network.Endpoints) > 0 {
		add("chain", "%s", cmp.Or(cfg.Network.ChainID, "whichever the nodes serve"))
		for _, e := range cfg.Network.Endpoints {
			u, _ := url.Parse(e.URL)
			add("endpoint", "%s %s", e.Kind, u.Host)
		}
		from, to := fmt.Sprint(x.StartHeight), fmt.Sprint(x.EndHeight)
		if x.EarliestMode {
			from = "the nodes' earliest"
		}
		if x.EndHeight == 0 {
			to = "the tip"
		}
		add("heights", "%s to %s", from, to)
		handlers, _ := app.SelectHandlers(cfg)
		add("handlers", "%s", cmp.Or(strings.Join(events.Names(handlers), ", "), "none"))
		add("workers", "up to %d", x.Workers())
	}
	if cfg.Wallets.Enabled() {
		add("wallet providers", "%d", len(cfg.Wallets.Providers))
	}
	for _, s := range cfg.AllSinks() {
		add("sink", "%s, %s", s.Name, s.Type)
	}
	database := "private"
	if u, err := url.Parse(cfg.Database.ConnURL()); cfg.Database.Given && err == nil {
		database = cmp.Or(u.Host, u.Query().Get("host")) + u.Path
	}
	add("database", "%s, schema %s", database, cfg.Database.Schema)
	for _, w := range cfg.Alerts.Webhooks {
		u, _ := url.Parse(w.URL)
		add("alert webhook", "%s %s", w.Format, u.Host)
	}
	add("data folder", "%s", cfg.DataDir)
	add("aggregates", "%d files, %d scheduled", len(folder.Scripts), len(folder.Jobs))
	return lines
}
