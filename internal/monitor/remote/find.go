package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

var (
	// ErrNoProcess means that no Basalt, or not the one asked for, runs on a data directory.
	ErrNoProcess = errors.New("no running Basalt")
	// ErrSeveral means that several run on it, so one must be named.
	ErrSeveral = errors.New("several processes are running")
)

// Local is a process that runs on a data directory.
type Local struct {
	PID  int
	Path string // where its socket is
}

// Find lists the processes that run on dataDir, or fails with ErrNoProcess.
// It removes the sockets that nothing listens on.
func Find(ctx context.Context, dataDir string) ([]Local, error) {
	folder := filepath.Join(dataDir, socketFolder)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("only the user who runs Basalt on %s may attach to its socket; become that user, or give its URL: %w", dataDir, err)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []Local
	for _, entry := range entries {
		number, _, _ := strings.Cut(entry.Name(), "-")
		pid, err := strconv.Atoi(number)
		if err != nil || entry.Type() != fs.ModeSocket || !strings.HasSuffix(entry.Name(), socketSuffix) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		conn, err := dialSocket(ctx, path)
		switch {
		case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, fs.ErrNotExist):
			_ = os.Remove(path) // another finder may have been first
		case err == nil:
			_ = conn.Close()
			fallthrough
		default: // alive, if too busy to answer
			found = append(found, Local{PID: pid, Path: path})
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w in %s: start one, or name its -data-dir or its URL", ErrNoProcess, dataDir)
	}
	return found, nil
}

// DialDir returns a client for the process with that id on dataDir or, if pid
// is 0, for the only one. When that process ends, the client goes on to the
// next that starts there.
func DialDir(ctx context.Context, dataDir string, pid int) (*Client, error) {
	running, err := Find(ctx, dataDir)
	if err != nil {
		return nil, err
	}
	chosen := slices.IndexFunc(running, func(l Local) bool { return pid == 0 || l.PID == pid })
	switch {
	case chosen < 0:
		return nil, fmt.Errorf("%w with process id %d in %s; there is %s", ErrNoProcess, pid, dataDir, listPIDs(running))
	case pid == 0 && len(running) > 1:
		return nil, fmt.Errorf("%w in %s: choose %s with -pid", ErrSeveral, dataDir, listPIDs(running))
	}
	f := &follower{dataDir: dataDir, path: running[chosen].Path, known: running}
	return newClient(&url.URL{Scheme: "http", Host: "basalt"}, dataDir, &http.Transport{DialContext: f.dial}), nil
}

func listPIDs(running []Local) string {
	ids := make([]string, len(running))
	for i, l := range running {
		ids[i] = strconv.Itoa(l.PID)
	}
	return strings.Join(ids, " or ")
}

// follower reconnects to a process or to its successor, but never to one that
// ran beside it: commands would then go to a process that nobody chose.
type follower struct {
	dataDir string

	mu    sync.Mutex
	path  string
	known []Local
}

func (f *follower) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	running, _ := Find(ctx, f.dataDir) // none is an outcome like any other
	next := slices.IndexFunc(running, func(l Local) bool { return l.Path == f.path })
	if next < 0 {
		next = slices.IndexFunc(running, func(l Local) bool { return !slices.Contains(f.known, l) })
	}
	if next < 0 {
		return nil, errors.New("the process has ended")
	}
	f.path = running[next].Path
	f.known = running
	return dialSocket(ctx, f.path)
}
