package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// snapshottersTimeout keeps a database that is away from holding up a scrape.
const snapshottersTimeout = 3 * time.Second

type snapshotterStatus struct {
	Name      string           `json:"name"`
	RESTURL   string           `json:"rest_url,omitempty"`
	Expected  []string         `json:"expected"`
	Covered   []string         `json:"covered"`
	Missing   []string         `json:"missing"`
	Failed    []failedDate     `json:"failed"`
	Blocks    map[string]int64 `json:"blocks,omitempty"`
	LastRunAt time.Time        `json:"last_run_at,omitzero"`
	NextRunAt time.Time        `json:"next_run_at,omitzero"`
}

type failedDate struct {
	Date  string `json:"date"`
	Error string `json:"error"`
}

func (s *Server) snapshotters(ctx context.Context) ([]monitor.Snapshotter, error) {
	ctx, cancel := context.WithTimeout(ctx, snapshottersTimeout)
	defer cancel()
	var data monitor.Data
	if err := s.opts.Snapshotters(ctx, &data); err != nil {
		return nil, errors.New("cannot read the snapshots from the database") // its own words are not redacted
	}
	return data.Snapshotters, nil
}

func (s *Server) serveSnapshotters(w http.ResponseWriter, r *http.Request) {
	snapshotters, err := s.snapshotters(r.Context())
	if failed(w, err) {
		return
	}
	all := make([]snapshotterStatus, len(snapshotters))
	for i, snapshotter := range snapshotters {
		all[i] = newSnapshotterStatus(snapshotter)
	}
	writeJSON(w, all)
}

func newSnapshotterStatus(s monitor.Snapshotter) snapshotterStatus {
	out := snapshotterStatus{
		Name: s.Name, RESTURL: s.URL, LastRunAt: s.LastRunAt.UTC(), NextRunAt: s.NextRunAt.UTC(),
		Expected: []string{}, Covered: []string{}, Missing: []string{}, Blocks: map[string]int64{},
	}
	for _, slot := range s.Slots {
		out.Expected = append(out.Expected, slot.Date)
		switch slot.State {
		case monitor.SlotOK:
			out.Covered = append(out.Covered, slot.Date)
		case monitor.SlotFailed:
			out.Failed = append(out.Failed, failedDate{slot.Date, slot.Reason})
		default:
			out.Missing = append(out.Missing, slot.Date)
		}
		if slot.Height > 0 {
			out.Blocks[slot.Date] = slot.Height
		}
	}
	return out
}
