// Package report puts a status into words for where there is no screen: the
// status command and the headless log.
package report

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/ui/format"
)

// Progress gives the fields of the headless progress line. Of several handlers
// it reports the one furthest behind.
func Progress(s monitor.Status) []slog.Attr {
	attrs := []slog.Attr{slog.String("state", string(s.State))}
	if s.Reason != "" {
		attrs = append(attrs, slog.String("reason", s.Reason))
	}
	var kinds []string
	for _, p := range s.ProblemsFrom(monitor.Failure) {
		kinds = append(kinds, string(p.Kind))
	}
	if len(kinds) > 0 {
		attrs = append(attrs, slog.String("problems", strings.Join(kinds, ",")))
	}
	if s.Process.Blocks && len(s.Handlers) > 0 {
		percent, eta := furthestBehind(s.Handlers)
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

func furthestBehind(handlers []monitor.Handler) (percent float64, eta time.Duration) {
	percent = 100
	for _, h := range handlers {
		percent, eta = min(percent, h.Percent()), max(eta, h.ETA)
	}
	return percent, eta
}

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

// Status is the report of the status command.
func Status(s monitor.Status) string {
	return Table(summary(s)) + handlers(s) + endpoints(s) + sinks(s)
}

var severityLabels = map[monitor.Severity]string{monitor.Warning: "Warning", monitor.Failure: "Failure", monitor.Outage: "Outage"}

func summary(s monitor.Status) [][]string {
	p := s.Process
	rows := [][]string{
		{"State", fmt.Sprintf("%s. %s", s.Shown(), s.Limit())},
		{"Process", fmt.Sprintf("basalt %s, pid %d on %s, up %s, %s", p.Version, p.PID, p.Host, format.Duration(s.At.Sub(p.StartedAt)), format.Bytes(p.MemoryBytes))},
	}
	if p.Instance != "" {
		rows = append(rows, []string{"Instance", p.Instance})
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
	for _, problem := range s.AllProblems() {
		line := problem.String()
		if !problem.Since.IsZero() {
			line += fmt.Sprintf(" (for %s)", format.Duration(s.At.Sub(problem.Since)))
		}
		rows = append(rows, []string{cmp.Or(severityLabels[problem.Severity], "Problem"), line})
	}
	return rows
}

func handlers(s monitor.Status) string {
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

func endpoints(s monitor.Status) string {
	rows := [][]string{{"ENDPOINT", "KIND", "HEALTH", "HOLDS", "REQ/S", "P50", "P99", "ERRORS", ""}}
	for _, e := range s.Endpoints {
		rows = append(rows, []string{
			e.Name, e.Kind, string(e.Health), heights(span.Range{From: e.Earliest, To: e.Latest}),
			format.Rate(e.Load.PerSec), format.Millis(e.Load.P50), format.Millis(e.Load.P99), format.Int(e.Errors), e.Reason,
		})
	}
	return section(rows)
}

func sinks(s monitor.Status) string {
	rows := [][]string{{"SINK", "TYPE", "STATE", "WAITING"}}
	for _, sink := range s.Sinks {
		rows = append(rows, []string{sink.Name, sink.Type, sink.State(), format.SinkBacklog(sink)})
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
	return "\n" + Table(rows)
}

// Table aligns rows in columns, with their cells cleaned for a terminal.
func Table(rows [][]string) string {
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
