package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/basalt-indexer/basalt/internal/aggregate"
	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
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
	settings := addConfigFlags(flags).withRPC(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	cfg, warnings, err := settings.read()
	report := configReport{Problems: []string{}, Warnings: append([]string{}, warnings...), Settings: []settingSummary{}}
	if err == nil && !cfg.Wallets.Enabled() {
		err = cfg.RequireEndpoints()
	} else if err == nil {
		_, err = service.Connect(&cfg.Wallets, slog.New(slog.DiscardHandler))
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
		err = report.print()
	}
	if !report.Valid {
		return &config.Error{Problems: report.Problems}
	}
	return err
}

func (r configReport) print() error {
	printWarnings(r.Warnings)
	if !r.Valid {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, s := range r.Settings {
		_, _ = fmt.Fprintf(table, "%s\t%s\n", s.Name, s.Value)
	}
	_, _ = fmt.Fprintln(table, "\nThe settings are valid.")
	return table.Flush()
}

// summarise shows what the settings come to. Of a node's URL it shows the host alone.
func summarise(cfg *config.Config, folder aggregate.Folder) (lines []settingSummary) {
	add := func(name, format string, args ...any) {
		lines = append(lines, settingSummary{name, text.Clean(fmt.Sprintf(format, args...))})
	}
	add("file", "%s", cmp.Or(cfg.File, "none"))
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
	database := "private"
	if u, err := url.Parse(cfg.Database.ConnURL()); cfg.Database.Given && err == nil {
		database = cmp.Or(u.Host, u.Query().Get("host")) + u.Path
	}
	add("database", "%s, schema %s", database, cfg.Database.Schema)
	add("data folder", "%s", cfg.DataDir)
	add("aggregates", "%d files, %d scheduled", len(folder.Scripts), len(folder.Jobs))
	return lines
}
