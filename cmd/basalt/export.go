package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/export"
	"github.com/basalt-indexer/basalt/internal/pure/when"
	"github.com/basalt-indexer/basalt/internal/readable"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "export", summary: "Write a table as CSV, JSON lines or Parquet", run: runExport})
}

func runExport(ctx context.Context, args []string) error {
	job := export.Export{Out: os.Stdout}
	flags := newFlags("export", "TABLE")
	settings := addConfigFlags(flags)
	asked := rangeFlags(flags, "to export", "")
	flags.Func("format", "`csv`, json or parquet (default: by the extension of -o, or else csv)", func(name string) (err error) {
		job.Format, err = export.ParseFormat(strings.ToLower(name))
		return err
	})
	asJSON := flags.Bool("json", false, "short for -format json")
	flags.StringVar(&job.Path, "o", "", "the `path` of the file, or with -split of the folder (default: stdout)")
	flags.Func("split", "`day`: write a file for each day, in UTC", func(unit string) error {
		job.ByDay = unit == "day"
		if !job.ByDay {
			return errors.New("want day")
		}
		return nil
	})
	operands, err := flags.parse(args)
	if err != nil {
		return err
	}
	if len(operands) != 1 {
		return usagef("name one table: basalt export [flags] TABLE, such as relay_payments")
	}
	if *asJSON {
		job.Format = cmp.Or(job.Format, export.JSON)
	}
	if err := errors.Join(asked.Check(), settleOutput(&job)); err != nil {
		return usagef("%w", err)
	}
	return settings.withDatabase(ctx, app.ConnectForReport, func(_ *config.Config, db *app.Database, _ *slog.Logger) error {
		return exportTable(ctx, db, operands[0], *asked, job)
	})
}

// settleOutput fills in the format, and refuses what could not be written.
func settleOutput(job *export.Export) error {
	if job.Path == "-" {
		job.Path = ""
	}
	byExtension, _ := export.ParseFormat(strings.ToLower(strings.TrimPrefix(filepath.Ext(job.Path), ".")))
	job.Format = cmp.Or(job.Format, byExtension, export.CSV)
	there, err := os.Stat(job.Path)
	isFolder := err == nil && there.IsDir() || strings.HasSuffix(job.Path, "/")
	switch {
	case job.ByDay && (job.Path == "" || err == nil && !isFolder):
		return errors.New("-split writes several files; name their folder with -o")
	case !job.ByDay && isFolder:
		return fmt.Errorf("%s is a folder; name a file in it, or add -split day", job.Path)
	case job.Format == export.Parquet && job.Path == "" && term.IsTerminal(syscall.Stdout):
		return errors.New("Parquet is not text; name a file with -o")
	}
	return nil
}

func exportTable(ctx context.Context, db *app.Database, table string, asked when.Range, job export.Export) error {
	bar := newProgress()
	began := time.Now()
	// Progress would be drawn over rows that go to the same screen.
	quiet := job.Path == "" && term.IsTerminal(syscall.Stdout)
	job.Warn = func(warning string) { printWarnings([]string{warning}) }
	job.Progress = func(rows int64, done float64) {
		if !quiet {
			rate := float64(rows) / time.Since(began).Seconds()
			bar.show(fmt.Sprintf("exporting: %s rows, %.0f %% of the heights, %s rows a second", format.Int(rows), 100*done, format.Int(int64(rate))), false)
		}
	}
	written, err := app.Export(ctx, db.DB, table, asked, job)
	if errors.Is(err, readable.ErrNoTable) {
		return usagef("%w", err)
	} else if err != nil {
		return bar.end(err, "no file is left half written")
	}
	summary := fmt.Sprintf("exported %s, %s", format.Count(written.Rows, "row"), format.Bytes(written.Bytes))
	if job.ByDay {
		summary += ", in " + format.Count(int64(written.Files), "file")
	}
	bar.show(summary, true)
	return nil
}
