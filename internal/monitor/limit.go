package monitor

import (
	"fmt"
	"math"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Grouped writes a count for a sentence: 4,912,340.
func Grouped(n int64) string { return message.NewPrinter(language.English).Sprint(n) }

// Percent is the indexed part of the window, rounded down to a hundredth, so
// that 100 means no hole at all.
func (h Handler) Percent() float64 {
	total := h.Window.Len()
	switch {
	case total <= 0:
		return 0
	case h.Indexed >= total:
		return 100
	}
	return min(math.Floor(float64(h.Indexed)*1e4/float64(total))/100, 99.99)
}

// Limit says in one sentence what holds indexing back now.
func (s Snapshot) Limit() string {
	switch s.State {
	case Starting:
		return withReason("Starting", s.Reason)
	case Waiting:
		return withReason("Waiting", s.Reason)
	case Paused:
		return "Paused by the operator."
	case Benchmarking:
		return "Indexing yields while the benchmark measures."
	case Draining:
		return "Stopping: storing what has been fetched."
	case Syncing:
		return fmt.Sprintf("Wallets only: %s of %s synced.", Grouped(s.Wallets.Synced), Grouped(s.Wallets.Total))
	case Done:
		return "Finished: " + s.holes("every height asked for is stored.")
	case Following:
		return "Limited by nothing: caught up" + s.holesBehindTip()
	default:
		return s.bottleneck()
	}
}

func withReason(what, reason string) string {
	if reason == "" {
		return what + "."
	}
	return what + ": " + reason + "."
}

// mostHoles is the number of heights that the least complete handler lacks.
func (s Snapshot) mostHoles() int64 {
	var most int64
	for _, h := range s.Handlers {
		most = max(most, h.Dead+h.Dismissed+h.Unreachable)
	}
	return most
}

func (s Snapshot) holes(otherwise string) string {
	switch n := s.mostHoles(); n {
	case 0:
		return otherwise
	case 1:
		return "1 height could not be fetched."
	default:
		return Grouped(n) + " heights could not be fetched."
	}
}

func (s Snapshot) holesBehindTip() string {
	if s.mostHoles() == 0 {
		return " with the tip."
	}
	return ", but " + s.holes("")
}

func (s Snapshot) bottleneck() string {
	w := s.Waits
	switch most := max(w.Nodes, w.Decoding, w.Database); {
	case most == 0:
		return "Measuring where the time goes."
	case most < 0.2:
		return "No clear limit: the workers have been mostly without work."
	case most == w.Database:
		return fmt.Sprintf("Limited by the database: workers wait for it %.0f %% of the time.", 100*most)
	case most == w.Decoding:
		return fmt.Sprintf("Limited by decoding: it takes %.0f %% of the workers' time.", 100*most)
	}
	for _, e := range s.Endpoints {
		if e.PastKnee && !e.Wallet && e.Share >= 0.2 { // one that serves little limits little
			return fmt.Sprintf("Limited by the nodes: %s is past its knee; writers are %.0f %% idle.", e.Name, 100*w.WritersIdle)
		}
	}
	return fmt.Sprintf("Limited by the nodes: workers wait %.0f %% of the time; writers are %.0f %% idle.", 100*w.Nodes, 100*w.WritersIdle)
}
