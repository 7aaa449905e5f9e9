package capacity

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// WriteJSON writes the whole run.
func WriteJSON(w io.Writer, run monitor.BenchRun) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(run)
}

// WriteCSV writes a row for each endpoint and level.
func WriteCSV(w io.Writer, run monitor.BenchRun) error {
	rows := [][]string{{"endpoint", "batch_size", "concurrency", "requests_per_sec", "blocks_per_sec", "p50_ms", "p99_ms", "errors", "verdict", "knee"}}
	decimal := func(f float64) string { return strconv.FormatFloat(f, 'f', 2, 64) }
	for _, curve := range run.Curves {
		for _, p := range curve.Points {
			rows = append(rows, []string{
				text.Cell(curve.Endpoint), strconv.Itoa(run.Plan.BatchSize), strconv.Itoa(p.Concurrency),
				decimal(p.PerSec), decimal(p.Blocks), decimal(p.P50), decimal(p.P99),
				strconv.FormatInt(p.Errors, 10), text.Cell(string(p.Verdict)), strconv.FormatBool(p.Concurrency == curve.Knee),
			})
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

var recommendations = map[monitor.Verdict]string{
	monitor.Gaining:    "↗ gaining",
	monitor.Flat:       "≈ flat",
	monitor.KneePassed: "↘ knee likely passed",
}

// Table renders a run as a table for each endpoint, and then the advice. While the
// run goes on it renders what is final, so each result begins with the one before.
func Table(run monitor.BenchRun) string {
	const row = "%-13v %-10v %-9v %-9v %-7v %v\n"
	var out strings.Builder
	for i, curve := range run.Curves {
		fmt.Fprintf(&out, "=== %s ===\n", text.Clean(curve.Endpoint))
		fmt.Fprintf(&out, row, "concurrency", "req/s", "p50", "p99", "errors", "recommendation")
		climbing := running(&run) && (i+1 == len(run.Curves) || !hasBegun(run.Curves[i+1]))
		if climbing {
			curve.Points = settled(curve.Points)
		}
		for _, p := range curve.Points {
			fmt.Fprintf(&out, row, p.Concurrency, fmt.Sprintf("%.1f", p.PerSec), latency(p.P50), latency(p.P99), p.Errors, recommendations[p.Verdict])
		}
		if climbing {
			return out.String()
		}
		if curve.Knee > 0 {
			fmt.Fprintf(&out, "Knee at %d.\n", curve.Knee)
		}
		if curve.Stopped != "" {
			fmt.Fprintf(&out, "Stopped: %s\n", text.Clean(curve.Stopped))
		} else if curve.Knee == 0 {
			out.WriteString("No knee: it was still gaining at the last level.\n")
		}
		out.WriteString("\n")
	}
	if advice := run.Advice; advice != nil {
		fmt.Fprintf(&out, "Recommended:\n  indexer.fetch_workers: %d\n  indexer.fetch_batch_size: %d\n", advice.Workers, advice.BatchSize)
		for _, limit := range advice.Limits {
			fmt.Fprintf(&out, "  max_in_flight of %s: %d\n", text.Clean(limit.Endpoint), limit.MaxInFlight)
		}
	}
	return out.String()
}

func hasBegun(c monitor.Curve) bool { return c.Measuring > 0 || len(c.Points) > 0 || c.Stopped != "" }

func latency(ms float64) string {
	switch {
	case ms == 0:
		return "-"
	case ms < 10:
		return fmt.Sprintf("%.1fms", ms)
	}
	return fmt.Sprintf("%.0fms", ms)
}
