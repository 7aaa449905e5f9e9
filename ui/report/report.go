// Package report puts a snapshot into words for where there is no screen: the
// status command and the headless log.
package report

import (
	"fmt"
	"log/slog"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/ui/format"
)

// Progress gives the fields of the headless progress line. Of several handlers
// it reports the one furthest behind.
func Progress(s monitor.Snapshot) []slog.Attr {
	attrs := []slog.Attr{slog.String("state", string(s.State))}
	if s.Reason != "" {
		attrs = append(attrs, slog.String("reason", s.Reason))
	}
	if s.Process.Blocks && len(s.Handlers) > 0 {
		percent, eta := 100.0, time.Duration(0)
		for _, h := range s.Handlers {
			percent, eta = min(percent, h.Percent()), max(eta, h.ETA)
		}
		attrs = append(attrs, slog.Float64("percent", percent),
			slog.Float64("blocks_per_sec", tenths(s.Rates.Blocks)), slog.Float64("rows_per_sec", tenths(s.Rates.Rows)))
		if eta > 0 {
			attrs = append(attrs, slog.String("eta", eta.Round(time.Second).String()))
		}
		attrs = append(attrs, slog.Int64("tip", s.Chain.Tip), slog.Int64("lag", s.Chain.Lag))
	}
	if s.Process.Wallets {
		attrs = append(attrs, slog.Int64("wallets", s.Wallets.Total), slog.Int64("wallets_synced", s.Wallets.Synced),
			slog.Float64("actions_per_sec", tenths(s.Wallets.Actions)))
	}
	return append(attrs, slog.Int64("dead_letters", s.Dead.Open()))
}

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

// Status is the report of the status command.
func Status(s monitor.Snapshot) string {
	return table(summary(s)) + handlers(s) + endpoints(s)
}

func summary(s monitor.Snapshot) [][]string {
	p := s.Process
	rows := [][]string{
		{"State", fmt.Sprintf("%s. %s", s.State, s.Limit())},
		{"Process", fmt.Sprintf("basalt %s, pid %d on %s, up %s, %s", p.Version, p.PID, p.Host, format.Duration(s.At.Sub(p.StartedAt)), format.Bytes(p.MemoryBytes))},
	}
	if p.Blocks {
		rows = append(rows,
			[]string{"Chain", fmt.Sprintf("%s, tip %s, lag %s", s.Chain.ID, format.Height(s.Chain.Tip), format.Int(s.Chain.Lag))},
			[]string{"Speed", fmt.Sprintf("%s blocks/s, %s rows/s, %d of %d workers busy", format.Rate(s.Rates.Blocks), format.Rate(s.Rates.Rows), s.Workers.Busy, s.Workers.Count)})
	}
	if w := s.Wallets; p.Wallets {
		rows = append(rows, []string{"Wallets", fmt.Sprintf("%s of %s synced, %s failed, %s blacklisted, %s actions/s",
			format.Int(w.Synced), format.Int(w.Total), format.Int(w.Failed), format.Int(w.Blacklisted), format.Rate(w.Actions))})
	}
	database := format.Bytes(s.Database.SizeBytes)
	if s.Database.Error != "" {
		database = s.Database.Error
	}
	rows = append(rows, []string{"Database", database}, []string{"Dead letters", fmt.Sprintf("%s retrying, %s permanent, %s dismissed",
		format.Int(s.Dead.Retrying), format.Int(s.Dead.Permanent), format.Int(s.Dead.Dismissed))})
	for _, warning := range s.Warnings {
		rows = append(rows, []string{"Warning", warning})
	}
	return rows
}

func handlers(s monitor.Snapshot) string {
	rows := [][]string{{"HANDLER", "WINDOW", "INDEXED", "ETA", "DEAD", "DISMISSED", "ON NO NODE"}}
	for _, h := range s.Handlers {
		eta := format.Unknown
		if h.ETA > 0 {
			eta = format.Duration(h.ETA)
		}
		rows = append(rows, []string{h.Name, heights(h.Window), format.Percent(h.Percent()), eta, format.Int(h.Dead), format.Int(h.Dismissed), format.Int(h.Unreachable)})
	}
	return section(rows)
}

func endpoints(s monitor.Snapshot) string {
	rows := [][]string{{"ENDPOINT", "KIND", "HEALTH", "HOLDS", "REQ/S", "P50", "P99", "ERRORS", ""}}
	for _, e := range s.Endpoints {
		rows = append(rows, []string{
			e.Name, e.Kind, string(e.Health), heights(span.Range{From: e.Earliest, To: e.Latest}),
			format.Rate(e.Load.PerSec), format.Millis(e.Load.P50), format.Millis(e.Load.P99), format.Int(e.Errors), e.Reason,
		})
	}
	return section(rows)
}

func heights(r span.Range) string {
	if r.To <= 0 {
		return format.Unknown
	}
	return format.Range(r)
}

// section is a table with headings, or nothing if it has no rows.
func section(rows [][]string) string {
	if len(rows) == 1 {
		return ""
	}
	return "\n" + table(rows)
}

func table(rows [][]string) string {
	var aligned, out strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = text.Clean(row[i])
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	w.Flush()
	for line := range strings.Lines(aligned.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return out.String()
}
