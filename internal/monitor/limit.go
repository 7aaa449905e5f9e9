package monitor

import (
	"fmt"
	"math"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Grouped writes a count for a sentence: 4,912,340.
func Grouped(n int64) string { return message.NewPrinter(language.English).Sprint(n) }

// Counted writes a count and its noun: "1 height", "1,200 heights".
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Missing counts the heights of the window that are yet to be fetched.
func (h Handler) Missing() int64 {
	return h.Window.Len() - h.Indexed - h.Expired - h.Dead - h.Dismissed - h.Unreachable
}

// Percent is the indexed part of the window, rounded down to a hundredth, so
// that 100 means no hole at all. Expired heights do not count.
func (h Handler) Percent() float64 {
	total := h.Window.Len() - h.Expired
	switch {
	case h.Window.Empty():
		return 0
	case h.Indexed >= total:
		return 100
	}
	return min(math.Floor(float64(h.Indexed)*1e4/float64(total))/100, 99.99)
}

// Limit says in one sentence what holds indexing back now.
func (s Status) Limit() string {
	if cause, stalled := s.stall(); stalled {
		return withReason("Not indexing", cause.Text)
	}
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
		for _, p := range s.Problems {
			if p.Kind == DatabaseLocked || p.Kind == NodesDisagree || p.Kind == Lagging {
				return withReason("Held up", p.Text)
			}
		}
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
func (s Status) mostHoles() int64 {
	var most int64
	for _, h := range s.Handlers {
		most = max(most, h.Dead+h.Dismissed+h.Unreachable)
	}
	return most
}

func (s Status) holes(otherwise string) string {
	if n := s.mostHoles(); n > 0 {
		return Counted(n, "height") + " could not be fetched."
	}
	return otherwise
}

func (s Status) holesBehindTip() string {
	if s.mostHoles() == 0 {
		return " with the tip."
	}
	return ", but " + s.holes("")
}

func (s Status) bottleneck() string {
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
	cause := fmt.Sprintf("workers wait %.0f %% of the time", 100*w.Nodes)
	for _, e := range s.Endpoints {
		if e.PastKnee && !e.Wallet && e.Share >= 0.2 { // one that serves little limits little
			cause = e.Name + " is past its knee"
			break
		}
	}
	if cheaper := s.cheaperSources(); cheaper != "" {
		return fmt.Sprintf("Limited by the nodes: %s; try %s.", cause, cheaper)
	}
	return fmt.Sprintf("Limited by the nodes: %s; writers are %.0f %% idle.", cause, 100*w.WritersIdle)
}

// cheaperSources names the ways of reading that would cost the nodes less, where they spend most
// of their work on JSON and these are not in use.
func (s Status) cheaperSources() string {
	var jsonShare float64
	configured := map[string]bool{}
	for _, e := range s.Endpoints {
		configured[e.Kind] = true
		if e.Kind == "rpc" || e.Kind == "rest" {
			jsonShare += e.Share
		}
	}
	switch {
	case jsonShare < 0.5 || configured["store"]:
		return ""
	case configured["grpc"]:
		return "-store"
	default:
		return "gRPC or -store"
	}
}
