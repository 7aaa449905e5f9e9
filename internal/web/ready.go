package web

import (
	"net/http"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	now, err := s.opts.Monitor.Snapshot(r.Context())
	if failed(w, err) {
		return
	}
	reasons := now.Unready()
	if len(reasons) == 0 {
		writeText(w, "ok")
		return
	}
	for i, reason := range reasons {
		reasons[i] = text.Clean(reason)
	}
	http.Error(w, strings.Join(reasons, "\n"), http.StatusServiceUnavailable)
}
