package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// cluster is a server's home folder together with the programs that can open its data. Only the keeper has one.
type cluster struct {
	*home
	plan plan
	bin  string
	dir  *os.File
	base string // The home's path as PostgreSQL is told it.
}

func prepare(h *home, p plan) (*cluster, error) {
	major, err := h.major()
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return nil, err
	}
	c := &cluster{home: h, plan: p, base: h.path}
	c.bin, err = findServer(major, h.join(dataFolder))
	if err != nil {
		return nil, err
	}
	c.dir, err = h.root.Open(".")
	if err != nil {
		return nil, err
	}
	if h.owner != nil && runtime.GOOS == "linux" {
		// The server's user may be unable to enter the folder's parents, so it inherits the open folder.
		c.base = "/proc/self/fd/3"
	}
	if fresh {
		if err := c.initialise(); err != nil {
			return nil, err
		}
	}
	return c, c.configure()
}

// configure writes Basalt's settings and has the server read them. It looks each time, because
// a data folder from pg_upgrade has a new postgresql.conf, which would open a TCP port.
func (c *cluster) configure() error {
	const mainFile = dataFolder + "/postgresql.conf"
	const include = "\ninclude '" + settingsFile + "'\n"
	if err := c.write(dataFolder+"/"+settingsFile, os.O_TRUNC, settings(c.plan, memory())); err != nil {
		return err
	}
	current, err := c.root.ReadFile(mainFile)
	if err != nil || strings.Contains(string(current), include) {
		return err
	}
	return c.write(mainFile, os.O_APPEND, include)
}

// initialise builds the data folder under another name, so that an interrupted attempt leaves none.
func (c *cluster) initialise() error {
	const draft = dataFolder + ".new"
	if err := c.root.RemoveAll(draft); err != nil {
		return err
	}
	// Trust is safe: only those who can read the data files can reach the socket.
	args := []string{"-D", filepath.Join(c.base, draft), "-U", superuser, "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--no-locale"}
	if c.plan.Throwaway {
		args = append(args, "--no-sync")
	}
	var stderr strings.Builder
	cmd := c.command("initdb", args...)
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return c.explain(fmt.Errorf("initdb in %s: %w\n%s", c.path, err, stderr.String()))
	}
	if err := c.root.Rename(draft, dataFolder); err != nil {
		return err
	}
	return c.dir.Sync()
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	path := filepath.Join(c.bin, program)
	return &exec.Cmd{
		Path: path, Args: append([]string{path}, args...), Dir: "/",
		// Basalt's own variables hold secrets, and its PG* ones would misdirect the server.
		Env:         []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")},
		ExtraFiles:  []*os.File{c.dir},
		SysProcAttr: &syscall.SysProcAttr{Credential: c.owner},
	}
}

// explain adds advice to a failure that comes of running the server as a user other than root.
func (c *cluster) explain(err error) error {
	if c.owner == nil || !strings.Contains(strings.ToLower(err.Error()), "permission denied") {
		return err
	}
	return fmt.Errorf("%w\nPostgreSQL cannot run as root, so it runs as user %d, who must be able to reach %s and %s; "+
		"move them, or point BASALT_PG_BIN or -data-dir elsewhere", err, c.owner.Uid, c.bin, c.path)
}

// stopSignal asks for a checkpoint unless the data is about to be deleted.
func (c *cluster) stopSignal() syscall.Signal {
	if c.plan.Throwaway {
		return syscall.SIGQUIT
	}
	return syscall.SIGINT
}

// run runs the server until it dies or ctx ends, and reports whether it got as far as taking connections.
func (c *cluster) run(ctx context.Context) (ready bool, err error) {
	if _, alive := c.postmaster(); !alive {
		// PostgreSQL would mistake any process with the old pid for a live server.
		locks, _ := fs.Glob(c.root.FS(), ".s.PGSQL.*.lock")
		for _, name := range append(locks, pidFile) {
			_ = c.root.Remove(name)
		}
	}
	log, start, err := c.openLog()
	if err != nil {
		return false, err
	}
	defer log.Close()
	cmd := c.command("postgres", "-D", filepath.Join(c.base, dataFolder), keeperMark)
	cmd.Stdout = log
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return false, c.explain(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for check := time.Tick(pollInterval); ; {
		select {
		case <-check:
			if pm, _ := c.postmaster(); pm.ready && pm.pid == cmd.Process.Pid {
				ready = true
				check = nil
			}
		case <-ctx.Done():
			_ = cmd.Process.Signal(c.stopSignal())
			<-exited
			return ready, nil
		case <-exited:
			return ready, c.explain(fmt.Errorf("the server stopped; the end of %s says:\n%s", c.join(logFile), tail(log, start)))
		}
	}
}

// openLog opens the log for appending and returns its size, first setting aside one that has grown large.
func (c *cluster) openLog() (*os.File, int64, error) {
	const maxLogBytes = 16 << 20
	if info, err := c.root.Stat(logFile); err == nil && info.Size() > maxLogBytes {
		_ = c.root.Rename(logFile, logFile+".old")
	}
	log, err := c.create(logFile, os.O_APPEND)
	if err != nil {
		return nil, 0, err
	}
	size, _ := log.Seek(0, io.SeekEnd)
	return log, size, nil
}

func tail(log *os.File, from int64) string {
	buf := make([]byte, 1500)
	size, _ := log.Seek(0, io.SeekEnd)
	n, _ := log.ReadAt(buf, max(from, size-int64(len(buf))))
	return strings.TrimSpace(string(buf[:n]))
}
