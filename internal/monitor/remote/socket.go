package remote

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	socketFolder = "control"
	socketSuffix = ".sock"
	// maxSocketPath is the most that every Unix accepts as a socket's address.
	maxSocketPath = 103
)

// Socket serves a monitor, with all its commands, to the owner of a data directory.
type Socket struct {
	Path   string
	server *http.Server
	done   chan struct{}
}

// Listen serves m on a new socket in dataDir, beside those of other processes,
// and clears away the sockets of processes that were killed.
func Listen(ctx context.Context, dataDir string, m monitor.Monitor) (*Socket, error) {
	// Containers that share a directory may share a process id too.
	name := fmt.Sprintf("%d-%s%s", os.Getpid(), rand.Text()[:6], socketSuffix)
	s := &Socket{Path: filepath.Join(dataDir, socketFolder, name), done: make(chan struct{})}
	listener, err := listenPrivately(ctx, s.Path)
	if err != nil {
		return nil, fmt.Errorf("open the control socket in %s: %w", dataDir, err)
	}
	_, _ = Find(ctx, dataDir) // for its clearing away

	s.server = &http.Server{Handler: Handler(m, func(*http.Request) error { return nil }), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		defer close(s.done)
		_ = s.server.Serve(listener) // it ends only with Close
	}()
	return s, nil
}

// Close cuts off whoever is attached and removes the socket.
func (s *Socket) Close() {
	_ = os.Remove(s.Path) // the next process clears away what is left
	_ = s.server.Close()
	<-s.done
}

// listenPrivately names the socket only once it listens, so that it is never taken for a stale one.
func listenPrivately(ctx context.Context, path string) (net.Listener, error) {
	folder := filepath.Dir(path)
	unnamed := path + ".new"
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(folder, 0o700); err != nil {
		return nil, err
	}
	listener, err := byShortPath(unnamed, func(short string) (net.Listener, error) {
		return new(net.ListenConfig).Listen(ctx, "unix", short)
	})
	if err != nil {
		return nil, err
	}
	err = os.Chmod(unnamed, 0o600)
	if err == nil {
		err = os.Rename(unnamed, path)
	}
	if err != nil {
		_ = listener.Close()
		return nil, err
	}
	return listener, nil
}

func dialSocket(ctx context.Context, path string) (net.Conn, error) {
	return byShortPath(path, func(short string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", short)
	})
}

// byShortPath calls open with path or, if that is too long for a socket's
// address, with a short way there through a passing symbolic link.
func byShortPath[T any](path string, open func(short string) (T, error)) (opened T, err error) {
	path, err = filepath.Abs(path)
	if err != nil {
		return opened, err
	}
	if len(path) <= maxSocketPath {
		return open(path)
	}
	private, err := os.MkdirTemp("/tmp", "basalt") // $TMPDIR may be too long itself
	if err != nil {
		return opened, err
	}
	defer func() { _ = os.RemoveAll(private) }()
	link := filepath.Join(private, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return opened, err
	}
	return open(filepath.Join(link, filepath.Base(path)))
}
