package embedded

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// TestMain doubles as a process that holds a server until it is killed.
func TestMain(m *testing.M) {
	dir := os.Getenv("HOLD_DATA_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := Ensure(context.Background(), dir)
	if err != nil {
		panic(err)
	}
	fmt.Println(s.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = s.Close()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ensure(t *testing.T, dir string) *Server {
	t.Helper()
	s, err := Ensure(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// query returns the first value of the last statement's result, if it has one.
func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

func wantRows(t *testing.T, s *Server) {
	t.Helper()
	if got := query(t, s.URL, "SELECT count(*) FROM kept"); got != "1000" {
		t.Fatalf("%s rows, want 1000", got)
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if poll(ctx, func() (bool, error) { return done(), nil }) != nil {
		t.Fatal("gave up waiting until", what)
	}
}

func pidOf(t *testing.T, h *home) int {
	t.Helper()
	pm, alive := h.postmaster()
	if !alive {
		t.Fatal("no server runs")
	}
	return pm.pid
}

func parentOf(t *testing.T, pid int) (parent int) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "ps", "-o", "ppid=", "-p", fmt.Sprint(pid)).Output()
	must(t, err)
	_, err = fmt.Sscan(string(out), &parent)
	must(t, err)
	return parent
}

// One data folder goes through every stage, since making one is the slow part.
// Its path is too long for a socket, and under root the server's user may not enter it.
func TestLifeOfAServer(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("long, spaced ", 9))
	h, err := openHome(filepath.Join(dir, "postgres"))
	must(t, err)
	defer h.close()
	stage := func(name string, f func(t *testing.T)) {
		if !t.Run(name, f) {
			t.FailNow()
		}
	}

	stage("users that start together share one server, and the last stops it", func(t *testing.T) {
		var first *Server
		started := make(chan error)
		go func() {
			var err error
			first, err = Ensure(t.Context(), dir)
			started <- err
		}()
		second := ensure(t, dir)
		must(t, <-started)
		pid := pidOf(t, h)
		query(t, first.URL, "CREATE TABLE kept AS SELECT generate_series(1, 1000)")
		must(t, first.Close())
		wantRows(t, second)
		must(t, second.Close())
		if isPostgres(pid) {
			t.Fatal("the server outlived its last user")
		}
	})

	stage("it is durable and closed to others, even with a postgresql.conf from elsewhere", func(t *testing.T) {
		must(t, h.write(dataFolder+"/postgresql.conf", os.O_TRUNC, "listen_addresses = 'localhost'"))
		s := ensure(t, dir)
		got := query(t, s.URL, `SELECT concat_ws(',', current_setting('listen_addresses'), current_setting('fsync'),
			current_setting('full_page_writes'), current_setting('synchronous_commit'))`)
		if got != ",on,on,on" {
			t.Errorf("listen_addresses, fsync, full_page_writes, synchronous_commit = %q", got)
		}
		for _, name := range []string{".", ".s.PGSQL.5432"} {
			info, err := h.root.Stat(name)
			must(t, err)
			if uid, _ := ownerOf(info); info.Mode().Perm() != 0o700 || uid == 0 {
				t.Errorf("%s has mode %v and owner %d", name, info.Mode(), uid)
			}
		}
	})

	stage("it stops when its user is killed", func(t *testing.T) {
		self, err := os.Executable()
		must(t, err)
		holder := exec.CommandContext(t.Context(), self)
		holder.Env = append(os.Environ(), "HOLD_DATA_DIR="+dir)
		_, err = holder.StdinPipe()
		must(t, err)
		out, err := holder.StdoutPipe()
		must(t, err)
		must(t, holder.Start())
		var url string
		_, err = fmt.Fscan(out, &url)
		must(t, err)
		pid := pidOf(t, h)
		must(t, holder.Process.Kill())
		_ = holder.Wait()
		await(t, "the server stops", func() bool { return !isPostgres(pid) })
		config, err := pgx.ParseConfig(url)
		must(t, err)
		if link := filepath.Dir(config.Host); strings.HasPrefix(link, "/tmp/basalt-socket-") {
			must(t, os.RemoveAll(link))
		}
	})

	stage("it comes back by itself when it is killed", func(t *testing.T) {
		s := ensure(t, dir)
		pid := pidOf(t, h)
		must(t, syscall.Kill(pid, syscall.SIGKILL))
		await(t, "a new server is ready", func() bool { pm, _ := h.postmaster(); return pm.ready && pm.pid != pid })
		wantRows(t, s)
	})

	stage("a new keeper adopts a killed keeper's server", func(t *testing.T) {
		first := ensure(t, dir)
		pid := pidOf(t, h)
		keeper := parentOf(t, pid)
		must(t, syscall.Kill(keeper, syscall.SIGKILL))
		await(t, "the keeper is gone", func() bool { return parentOf(t, pid) != keeper })
		second := ensure(t, dir)
		wantRows(t, second)
		must(t, first.Close())
		must(t, second.Close())
		if isPostgres(pid) {
			t.Fatal("the adopted server outlived its last user")
		}
	})

	stage("a user that is left starts it again when the keeper is killed with it", func(t *testing.T) {
		s := ensure(t, dir)
		pid := pidOf(t, h)
		must(t, syscall.Kill(parentOf(t, pid), syscall.SIGKILL))
		must(t, syscall.Kill(pid, syscall.SIGKILL))
		await(t, "a new server is ready", func() bool { pm, _ := h.postmaster(); return pm.ready && pm.pid != pid })
		wantRows(t, s)
	})

	stage("a steward starts it once it is wanted, and holds it from then on", func(t *testing.T) {
		ctx, dismiss := context.WithCancel(t.Context())
		defer dismiss()
		inOffice, ended := make(chan struct{}), make(chan error, 1)
		go func() { ended <- Steward(ctx, dir, func() { close(inOffice) }) }()
		<-inOffice
		if spawned, err := spawnKeeper(h, plan{Home: h.path}); spawned != nil || err != nil {
			t.Fatalf("a user did not leave the start to the steward: %v", err)
		}
		if err := Steward(ctx, dir, nil); err == nil || h.hasKeeper() {
			t.Fatalf("want a second steward refused and nothing started, got %v", err)
		}
		s := ensure(t, dir)
		pid := pidOf(t, h)
		must(t, s.Close())
		if !isPostgres(pid) {
			t.Fatal("the server stopped with its user")
		}
		dismiss()
		must(t, <-ended)
		if isPostgres(pid) {
			t.Fatal("the server outlived its steward")
		}
	})

	stage("it recovers when all is killed and the old pid is in use again", func(t *testing.T) {
		s := ensure(t, dir)
		s.stopTending()
		pid := pidOf(t, h)
		must(t, syscall.Kill(parentOf(t, pid), syscall.SIGKILL))
		must(t, h.signal(t.Context(), syscall.SIGKILL))
		must(t, s.Close())
		if _, err := os.Stat("/proc/self"); err == nil {
			squatter := exec.CommandContext(t.Context(), "sleep", "600")
			squatter.SysProcAttr = &syscall.SysProcAttr{Credential: h.owner}
			must(t, squatter.Start())
			defer func() { _, _ = squatter.Process.Kill(), squatter.Wait() }()
			old, err := h.root.ReadFile(pidFile)
			must(t, err)
			must(t, h.write(pidFile, os.O_TRUNC, strings.Replace(string(old), fmt.Sprint(pid), fmt.Sprint(squatter.Process.Pid), 1)))
		}
		wantRows(t, ensure(t, dir))
	})

	stage("a server started by hand is used and left running", func(t *testing.T) {
		c, err := prepare(h, plan{})
		must(t, err)
		byHand := c.command("postgres", "-D", filepath.Join(c.base, dataFolder))
		must(t, byHand.Start())
		defer func() { _, _ = byHand.Process.Signal(syscall.SIGINT), byHand.Wait() }()
		await(t, "it is ready", func() bool { pm, _ := h.postmaster(); return pm.ready })
		s := ensure(t, dir)
		wantRows(t, s)
		must(t, s.Close())
		if pidOf(t, h) != byHand.Process.Pid {
			t.Fatal("the server was replaced")
		}
	})

	stage("a server that cannot start says why", func(t *testing.T) {
		must(t, h.write(dataFolder+"/postgresql.auto.conf", os.O_TRUNC, "work_mem = 'lots'\n"))
		wantRefusal(t, dir, `"work_mem"`, logFile)
	})

	stage("data of another major version is refused with the way out", func(t *testing.T) {
		must(t, h.write(dataFolder+"/PG_VERSION", os.O_TRUNC, "99\n"))
		wantRefusal(t, dir, "written by PostgreSQL 99", "pg_upgrade")
	})
}

func wantRefusal(t *testing.T, dir string, words ...string) {
	t.Helper()
	_, err := Ensure(t.Context(), dir)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func TestThrowawayCrashesRestartsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s, err := Throwaway(t.Context(), "work_mem = 7MB")
	must(t, err)
	defer s.Close()
	query(t, s.URL, "CREATE TABLE kept AS SELECT generate_series(1, 1000); CREATE UNLOGGED TABLE lost AS SELECT 1")
	must(t, s.Crash())
	if _, err := pgx.Connect(t.Context(), s.URL); err == nil {
		t.Fatal("a crashed server answered")
	}
	must(t, s.Restart(t.Context()))
	wantRows(t, s)
	// Only crash recovery empties an unlogged table.
	if got := query(t, s.URL, "SELECT count(*) || current_setting('work_mem') FROM lost"); got != "07MB" {
		t.Errorf("unlogged rows and work_mem = %q", got)
	}
	must(t, s.Close())
	await(t, "the folder is gone", func() bool { _, err := os.Stat(s.home.path); return os.IsNotExist(err) })
}

func TestMissingPostgresNamesTheWayOut(t *testing.T) {
	t.Setenv("BASALT_PG_BIN", t.TempDir())
	wantRefusal(t, t.TempDir(), "not installed in BASALT_PG_BIN")

	t.Setenv("BASALT_PG_BIN", "")
	if _, err := Program("no-such-program"); err == nil || !strings.Contains(err.Error(), "install it with `") {
		t.Errorf("got %v, want an install command", err)
	}
}
