package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const (
	pidFile = dataFolder + "/postmaster.pid"

	// keeperMark is on the command line of every server that a keeper starts.
	keeperMark = "--cluster_name=basalt"
)

// postmaster is what PostgreSQL's main process says of itself in its pid file.
type postmaster struct {
	pid   int
	port  int // Part of the socket's name.
	ready bool
}

func (h *home) postmaster() (pm postmaster, alive bool) {
	content, err := h.root.ReadFile(pidFile)
	if err != nil {
		return pm, false
	}
	const portLine = 3
	const statusLine = 7
	lines := strings.Split(string(content), "\n")
	pm.pid, _ = strconv.Atoi(lines[0])
	if len(lines) > statusLine {
		pm.port, _ = strconv.Atoi(lines[portLine])
		pm.ready = strings.TrimSpace(lines[statusLine]) == "ready"
	}
	return pm, pm.pid > 0 && isPostgres(pm.pid)
}

// isPostgres reports whether pid is a live server. On Linux it checks the program too: after a
// container's restart, a dead server's pid is often in use again.
func isPostgres(pid int) bool {
	if runtime.GOOS != "linux" {
		return syscall.Kill(pid, 0) == nil
	}
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	program, _, _ := bytes.Cut(command, []byte{0})
	return bytes.HasSuffix(program, []byte("postgres")) || bytes.HasSuffix(program, []byte("postmaster"))
}

func (h *home) startedByKeeper() bool {
	options, _ := h.root.ReadFile(dataFolder + "/postmaster.opts")
	return bytes.Contains(options, []byte(keeperMark))
}

// signal sends sig to the server, if it runs, and waits for it to end.
func (h *home) signal(ctx context.Context, sig syscall.Signal) error {
	pm, alive := h.postmaster()
	if !alive {
		return nil
	}
	if err := syscall.Kill(pm.pid, sig); err != nil && !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return poll(ctx, func() (bool, error) { return !isPostgres(pm.pid), nil })
}
