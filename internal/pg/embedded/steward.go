package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	// tendInterval is how often a user looks whether the server still has a keeper.
	tendInterval = time.Second
	// wantInterval is how often a steward looks whether the server is wanted.
	wantInterval = 250 * time.Millisecond
)

// Steward makes this process the only one to start the server of dataDir, until ctx ends. A service
// manager kills all that a service has started when it stops it, so a server that several
// services share must descend from none of them.
//
// It calls inOffice once other processes leave the start to it. It starts the server when one of
// them wants it, and from then on holds it as they do.
func Steward(ctx context.Context, dataDir string, inOffice func()) error {
	p := plan{Home: filepath.Join(dataDir, homeFolder), steward: true}
	h, err := openHome(p.Home)
	if err != nil {
		return fmt.Errorf("private PostgreSQL: %w", err)
	}
	defer h.close()
	office, err := h.takeOffice(ctx)
	if err != nil {
		return err
	}
	defer office.Close()
	inOffice()
	for !h.inUse() {
		if err := sleep.For(ctx, wantInterval); err != nil {
			return nil
		}
	}
	// A start is seen through, so that the server is stopped in order before the steward ends.
	s, err := open(context.WithoutCancel(ctx), p)
	if err != nil {
		return err
	}
	<-ctx.Done()
	return s.Close()
}

// takeOffice waits a moment for the steward's lock, which those who look for a steward hold briefly.
func (h *home) takeOffice(ctx context.Context) (office *os.File, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err = poll(ctx, func() (bool, error) {
		office, err = h.tryLock(stewardLock, syscall.LOCK_EX)
		return office != nil, err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another basalt postgres runs on %s already", filepath.Dir(h.path))
	}
	return office, err
}

// tend replaces a keeper that was killed, until ctx ends. The new one adopts the server or, if
// that was killed too, starts it again.
func (s *Server) tend(ctx context.Context, p plan) {
	for {
		if err := sleep.For(ctx, tendInterval); err != nil {
			return
		}
		if s.home.hasKeeper() || !s.home.startedByKeeper() {
			continue
		}
		_, _ = spawnKeeper(s.home, p) // the next round tries again, and meanwhile the database shows as away
	}
}
