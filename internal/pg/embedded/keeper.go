package embedded

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	keeperName = "basalt-postgres-keeper"

	stopTimeout  = 2 * time.Minute
	restartPause = 250 * time.Millisecond

	// orphanTimeout is how long the backends of a killed server get to notice.
	orphanTimeout = time.Minute
)

// plan is what a keeper is told.
type plan struct {
	Home      string
	Throwaway bool
	Settings  []string

	steward bool // Set in the process that holds the steward's lock.
}

// The keeper starts here so that any binary that can start a server, a test
// included, can also be its keeper.
func init() {
	if len(os.Args) != 2 || os.Args[0] != keeperName {
		return
	}
	if err := keep(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// Nothing is left to flush, and the race detector would add a second to os.Exit.
	syscall.Exit(0)
}

// spawnKeeper starts a keeper, and returns a channel that tells why it ended. The
// channel is nil if the server has a keeper already, was started by hand, or is a steward's to start.
func spawnKeeper(h *home, p plan) (<-chan error, error) {
	if !p.steward && h.locked(stewardLock, syscall.LOCK_SH) {
		return nil, nil
	}
	lock, err := h.tryLock(keeperLock, syscall.LOCK_EX)
	if lock == nil {
		return nil, err
	}
	defer lock.Close()
	if _, alive := h.postmaster(); alive && !h.startedByKeeper() {
		return nil, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	argument, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := &exec.Cmd{
		Path: self, Args: []string{keeperName, string(argument)}, Stderr: &stderr,
		ExtraFiles: []*os.File{lock},
		// A session of its own keeps ctrl+c and hang-ups from it while Basalt drains.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	failed := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		if reason := strings.TrimSpace(stderr.String()); reason != "" {
			failed <- errors.New(reason)
		} else {
			failed <- errors.Join(errors.New("its keeper ended early"), err)
		}
	}()
	return failed, nil
}

// keep is the keeper's main function.
func keep(argument string) error {
	const lockFD = 3
	syscall.CloseOnExec(lockFD)
	// Basalt needs its database to drain, so a signal meant for both is ignored.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	var p plan
	if err := json.Unmarshal([]byte(argument), &p); err != nil {
		return err
	}
	h, err := openHome(p.Home)
	if err != nil {
		return err
	}
	defer h.close()
	users, err := h.create(usersLock, 0)
	if err != nil {
		return err
	}
	// The keeper's lock goes first, so that a waiting user finds no keeper.
	defer users.Close()
	defer syscall.Close(lockFD)
	if p.Throwaway {
		defer os.RemoveAll(p.Home)
	}

	// ctx ends when the last user has gone, which is when the exclusive lock is granted.
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		for errors.Is(syscall.Flock(int(users.Fd()), syscall.LOCK_EX), syscall.EINTR) {
		}
	}()
	c, err := prepare(h, p)
	if err != nil {
		return err
	}
	return supervise(ctx, c)
}

// supervise keeps the server running until ctx ends, and then stops it. Only a
// server that never came up is given up on.
func supervise(ctx context.Context, c *cluster) error {
	_, cameUp := c.postmaster()
	if cameUp {
		// The last keeper was killed, and its server lives on.
		err := poll(ctx, func() (bool, error) {
			_, alive := c.postmaster()
			return !alive, nil
		})
		if err != nil {
			return c.signal(context.WithoutCancel(ctx), c.stopSignal())
		}
	}
	for began := time.Now(); ctx.Err() == nil; {
		if !c.locked(pauseLock, syscall.LOCK_SH) {
			ready, err := c.run(ctx)
			cameUp = cameUp || ready
			orphans := err != nil && strings.Contains(err.Error(), "still in use") && time.Since(began) < orphanTimeout
			if err != nil && !cameUp && !orphans {
				return err
			}
		}
		_ = sleep.For(ctx, restartPause) // the next round sees a stop
	}
	return nil
}
