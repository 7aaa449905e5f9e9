package ui

import (
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func TestSinksShowTheirLagAndCanBeMoved(t *testing.T) {
	drive(t).press("5").lacks("Sinks")
	d := drive(t, func(f *fake, _ *Options) {
		f.Now.Sinks = []monitor.Sink{
			{Name: "lake", Type: "kafka", Tables: []string{"all"}, LagHeights: 12_345, Lag: 5 * time.Minute, Failures: 4, Error: "connection refused"},
			{Name: "alerts", Type: "http", Wallets: true},
		}
	})
	d.press("5").sees("Sinks!").press("N").sees("✕ down", "12,345 heights", "connection refused", "● up to date")
	d.press("r").sees("Rewind lake").press("y").sent(monitor.Command{Op: monitor.RewindSink, Sink: "lake"})
	d.press("s").sees("Start lake from now").press("y").sent(monitor.Command{Op: monitor.SkipSink, Sink: "lake"})
	d.press("j r").sees("no position").sent()
}
