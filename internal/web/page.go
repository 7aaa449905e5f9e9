package web

import (
	"embed"
	"net/http"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

//go:embed page
var pageFiles embed.FS

// timelineCells is how finely a window is cut for the page, however many ranges it has.
const timelineCells = 200

// pageState is what the page polls. It belongs to the page, and is no part of the API.
type pageState struct {
	monitor.Status
	Limit     string        `json:"limit"`
	Shown     monitor.State `json:"shown"`
	Unready   []string      `json:"unready"`
	Timelines []timeline    `json:"timelines"` // one for each handler
	GraphQL   bool          `json:"graphql"`
}

type timeline struct {
	Percent float64 `json:"percent"`
	Cells   []cell  `json:"cells"`
}

// cell counts the heights of a range by state. The rest are missing.
type cell struct {
	span.Range
	Indexed     int64 `json:"indexed,omitempty"`
	InFlight    int64 `json:"in_flight,omitempty"`
	Dead        int64 `json:"dead,omitempty"`
	Dismissed   int64 `json:"dismissed,omitempty"`
	Unreachable int64 `json:"unreachable,omitempty"`
	Expired     int64 `json:"expired,omitempty"`
}

func (s *Server) mountPage() {
	serve := func(w http.ResponseWriter, r *http.Request, name string) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; object-src 'none'")
		http.ServeFileFS(w, r, pageFiles, "page/"+name)
	}
	s.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "page.html") })
	s.mux.HandleFunc("GET /page/{file}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, r.PathValue("file")) })
	s.mux.HandleFunc("GET /page/state", s.servePageState)
	s.mux.HandleFunc("GET /page/dates", s.serveDates)
	s.mux.HandleFunc("GET /page/snapshots", func(w http.ResponseWriter, r *http.Request) {
		if snapshotters, err := s.snapshotters(r.Context()); !failed(w, err) {
			writeJSON(w, snapshotters)
		}
	})
}

func (s *Server) servePageState(w http.ResponseWriter, r *http.Request) {
	now, coverage, err := s.read(r)
	if failed(w, err) {
		return
	}
	state := pageState{Status: now, Limit: now.Limit(), Shown: now.Shown(), Unready: now.Unready(), GraphQL: s.opts.GraphQL.Enabled && s.opts.GraphQL.Upstream != ""}
	for i, h := range now.Handlers {
		state.Timelines = append(state.Timelines, timeline{h.Percent(), cells(coverage[i].Disjoint())})
	}
	writeJSON(w, state)
}

func cells(c monitor.Coverage) []cell {
	heights := c.Window.Len()
	all := make([]cell, min(heights, timelineCells))
	edge := func(i int) int64 { return c.Window.From + heights*int64(i)/int64(len(all)) }
	for i := range all {
		r := span.Range{From: edge(i), To: edge(i+1) - 1}
		count := func(s span.Set) int64 { return s.Count(r) }
		all[i] = cell{r, count(c.Indexed), count(c.InFlight), count(c.Dead), count(c.Dismissed), count(c.Unreachable), count(c.Expired)}
	}
	return all
}
