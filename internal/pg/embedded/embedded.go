// Package embedded runs a private PostgreSQL from the system's own programs.
//
// The server has no TCP port. Its socket and its data lie in a folder that only
// its owner can enter. Every process that uses it holds a shared file lock, and
// a small keeper process, which is this binary run again, starts the server,
// restarts it if it dies, and stops it once that lock is free. The kernel frees
// locks however a process ends, so even SIGKILL leaves no server behind.
// If the keeper is killed, a process that still uses the server starts another.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const pollInterval = 20 * time.Millisecond

// Server is one process's hold on a running private PostgreSQL.
type Server struct {
	// URL connects as the superuser. It holds no secret, and is valid until Close.
	URL string

	home   *home
	socket string   // The folder in which clients find it.
	users  *os.File // The shared lock that keeps the server running.
	link   *os.File // A temporary folder with a short path to the socket, if one was needed.
	paused *os.File // The lock that keeps a crashed server down.
	once   sync.Once

	tending     sync.WaitGroup
	stopTending context.CancelFunc
}

// Ensure returns the server whose files are in dataDir, creating and starting it
// if need be. It blocks through crash recovery, which only ctx limits.
func Ensure(ctx context.Context, dataDir string) (*Server, error) {
	return open(ctx, plan{Home: filepath.Join(dataDir, homeFolder)})
}

// Throwaway starts a new server that never waits for the disk, and whose files
// go when it stops. Each setting is a line of postgresql.conf.
func Throwaway(ctx context.Context, settings ...string) (*Server, error) {
	dir, err := os.MkdirTemp("", "basalt-pg-")
	if err != nil {
		return nil, fmt.Errorf("private PostgreSQL: %w", err)
	}
	s, err := open(ctx, plan{Home: dir, Throwaway: true, Settings: settings})
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return s, err
}

func open(ctx context.Context, p plan) (*Server, error) {
	h, err := openHome(p.Home)
	if err != nil {
		return nil, fmt.Errorf("private PostgreSQL: %w", err)
	}
	p.Home = h.path
	s := &Server{home: h}
	if err := s.join(ctx, p); err != nil {
		s.release()
		h.close()
		return nil, fmt.Errorf("private PostgreSQL: %w", err)
	}
	ctx, s.stopTending = context.WithCancel(context.WithoutCancel(ctx))
	if !p.Throwaway {
		s.tending.Go(func() { s.tend(ctx, p) })
	}
	return s, nil
}

func (s *Server) join(ctx context.Context, p plan) error {
	// A keeper holds this lock exclusively while it stops the server.
	err := poll(ctx, func() (held bool, err error) {
		s.users, err = s.home.tryLock(usersLock, syscall.LOCK_SH)
		return s.users != nil, err
	})
	if err != nil {
		return err
	}
	if err := s.findSocket(); err != nil {
		return err
	}
	var failed <-chan error
	return poll(ctx, func() (bool, error) {
		select {
		case err := <-failed:
			return false, err
		default:
		}
		if failed == nil {
			failed, err = spawnKeeper(s.home, p)
			if err != nil {
				return false, err
			}
		}
		return s.answers(ctx)
	})
}

// maxSocketDir leaves room for the socket's name in the 104 bytes that macOS allows.
const maxSocketDir = 103 - len("/.s.PGSQL.65535")

// findSocket links to the socket's folder if clients cannot use its own path.
func (s *Server) findSocket() error {
	s.socket = s.home.path
	// Clients take a comma for a list of hosts.
	if len(s.socket) <= maxSocketDir && !strings.Contains(s.socket, ",") {
		return nil
	}
	short, err := os.MkdirTemp("/tmp", "basalt-socket-")
	if err != nil {
		return err
	}
	s.link, err = os.Open(short)
	if err != nil {
		return err
	}
	s.socket = filepath.Join(short, "postgres")
	// systemd's cleaner of old temporary files spares a locked folder.
	return errors.Join(syscall.Flock(int(s.link.Fd()), syscall.LOCK_SH), os.Symlink(s.home.path, s.socket))
}

// answers reports whether the server takes connections, and sets URL when it first
// does. A refusal that waiting cannot mend is an error.
func (s *Server) answers(ctx context.Context) (bool, error) {
	pm, _ := s.home.postmaster()
	if !pm.ready {
		return false, nil
	}
	host := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s.socket))
	address := fmt.Sprintf("postgres://%s@/postgres?host=%s&port=%d&sslmode=disable", superuser, host, pm.port)
	conn, err := pgconn.Connect(ctx, address)
	if err == nil {
		if s.URL == "" {
			s.URL = address
		}
		return true, conn.Close(ctx)
	}
	const startingOrStopping = "57"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !strings.HasPrefix(refusal.Code, startingOrStopping) {
		return false, err
	}
	if now, alive := s.home.postmaster(); alive && now == pm && errors.Is(err, os.ErrNotExist) {
		return false, fmt.Errorf("the server runs, but has no socket in %s; restart it with unix_socket_directories unchanged, or set DATABASE_URL", s.home.path)
	}
	return false, nil
}

// Close gives up the hold. If it was the last, Close returns once the server has
// stopped. A server that was started by hand is left running.
func (s *Server) Close() error {
	var err error
	s.once.Do(func() {
		defer s.home.close()
		s.stopTending()
		s.tending.Wait()
		s.release()
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		settled := func() (bool, error) { return !s.home.hasKeeper() || s.home.inUse(), nil }
		if poll(ctx, settled) != nil {
			err = fmt.Errorf("private PostgreSQL: still stopping after %s; see %s", stopTimeout, s.home.join(logFile))
		}
	})
	return err
}

func (s *Server) release() {
	if s.link != nil {
		_ = os.RemoveAll(s.link.Name())
	}
	for _, f := range []*os.File{s.link, s.users, s.paused} {
		_ = f.Close() // A nil file only returns an error.
	}
}

// Crash ends the server as a failure would, losing whatever it has not written,
// and keeps it down until Restart. It is for tests.
func (s *Server) Crash() error {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	err := poll(ctx, func() (held bool, err error) {
		if s.paused == nil {
			s.paused, err = s.home.tryLock(pauseLock, syscall.LOCK_EX)
		}
		return s.paused != nil, err
	})
	if err != nil {
		return err
	}
	return s.home.signal(ctx, syscall.SIGQUIT)
}

// Restart lets a crashed server start again, and waits until it has recovered.
func (s *Server) Restart(ctx context.Context) error {
	_ = s.paused.Close()
	s.paused = nil
	return poll(ctx, func() (bool, error) { return s.answers(ctx) })
}

// poll calls done until it reports true or fails.
func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := sleep.For(ctx, pollInterval); err != nil {
			return err
		}
	}
}
