package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const repeatAfter = time.Minute

// quiet returns a log for River and other loops that keeps out routine chatter, and says each thing
// once a minute: through an outage of the database they would complain several times a second.
func quiet(log *slog.Logger) *slog.Logger {
	return slog.New(quietHandler{log.Handler(), new(sync.Map)})
}

type quietHandler struct {
	slog.Handler
	said *sync.Map // message to time
}

func (h quietHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h quietHandler) Handle(ctx context.Context, record slog.Record) error {
	said, _ := h.said.Load(record.Message)
	if last, _ := said.(time.Time); record.Time.Sub(last) < repeatAfter {
		return nil
	}
	h.said.Store(record.Message, record.Time)
	return h.Handler.Handle(ctx, record)
}
