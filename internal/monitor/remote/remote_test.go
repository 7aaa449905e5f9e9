package remote

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/ops"
)

// process is a real monitor that answers Pause with its version.
func process(t testing.TB, version string) *live.Monitor {
	log := logs.New(logs.Options{Output: io.Discard})
	t.Cleanup(log.Close)
	m := live.New(live.Options{Version: version, Log: log})
	m.SetCommands(func(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
		if cmd.Op != monitor.Pause {
			return ops.Table{DeadLetters: m.Dead}.Do(ctx, cmd)
		}
		return monitor.Result{Message: version}, nil
	})
	return m
}

func listen(t *testing.T, dir, version string) *Socket {
	t.Helper()
	s, err := Listen(t.Context(), dir, process(t, version))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func pause(t *testing.T, c *Client) (string, error) {
	result, err := c.Do(t.Context(), monitor.Command{Op: monitor.Pause})
	return result.Message, err
}

func TestEveryMethodAndErrorCrossesTheSocket(t *testing.T) {
	dir, ctx := filepath.Join(t.TempDir(), strings.Repeat("long name ", 20)), t.Context()
	s := listen(t, dir, "v1")
	for path, want := range map[string]os.FileMode{s.Path: 0o600, filepath.Dir(s.Path): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	c, err := DialDir(ctx, dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()

	if got, err := c.Snapshot(ctx); err != nil || got.Process.Version != "v1" || got.Process.ReadOnly {
		t.Errorf("snapshot: %+v, %v", got.Process, err)
	}
	if said, err := pause(t, c); said != "v1" {
		t.Errorf("pause: %q, %v", said, err)
	}
	if page, err := c.Logs(ctx, monitor.LogQuery{}); err != nil || len(page.Lines) != 1 || page.Lines[0].Fields[0].Value != "pause" {
		t.Errorf("the command is not in the log: %+v, %v", page, err)
	}
	for name, check := range map[string]struct{ got, want error }{
		"coverage":  {second(c.Coverage(ctx)), nil},
		"data":      {second(c.Data(ctx)), nil},
		"dead":      {second(c.DeadLetters(ctx, monitor.DeadQuery{Limit: 10})), nil},
		"long page": {second(c.DeadLetters(ctx, monitor.DeadQuery{Limit: monitor.MaxPage + 1})), monitor.ErrInvalid},
		"endpoint":  {second(c.Endpoint(ctx, "nobody")), monitor.ErrNotFound},
		"inspect":   {second(c.Inspect(ctx, monitor.InspectQuery{})), monitor.ErrUnavailable},
		"benchmark": {second(c.Benchmark(ctx)), monitor.ErrUnavailable},
		"wallets":   {second(c.Wallets(ctx, monitor.WalletQuery{})), monitor.ErrUnavailable},
		"wallet":    {second(c.Wallet(ctx, monitor.WalletKey{})), monitor.ErrUnavailable},
	} {
		if !errors.Is(check.got, check.want) {
			t.Errorf("%s: got %v, want %v", name, check.got, check.want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestAClientFollowsARestartButNotANeighbour(t *testing.T) {
	dir := t.TempDir()
	if _, err := DialDir(t.Context(), dir, 0); !errors.Is(err, ErrNoProcess) {
		t.Fatalf("empty directory: %v", err)
	}
	first := listen(t, dir, "first")
	c, err := DialDir(t.Context(), dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	listen(t, dir, "neighbour")
	if _, err := DialDir(t.Context(), dir, 0); !errors.Is(err, ErrSeveral) {
		t.Errorf("two processes: %v", err)
	}
	if said, err := pause(t, c); said != "first" {
		t.Fatalf("%q, %v", said, err)
	}

	first.Close()
	if said, err := pause(t, c); !errors.Is(err, ErrUnreachable) {
		t.Fatalf("after its end: %q, %v", said, err)
	}
	listen(t, dir, "successor")
	if s, err := c.Snapshot(t.Context()); s.Process.Version != "successor" {
		t.Errorf("after the restart: %q, %v", s.Process.Version, err)
	}
}

func TestAKilledProcessLeavesNothingInTheWay(t *testing.T) {
	dir := t.TempDir()
	stale := filepath.Join(dir, socketFolder, "1-KILLED.sock")
	listener, err := listenPrivately(t.Context(), stale)
	if err != nil {
		t.Fatal(err)
	}
	listener.(*net.UnixListener).SetUnlinkOnClose(false)
	_ = listener.Close()
	if _, err := os.Stat(stale); err != nil {
		t.Fatal(err)
	}
	s := listen(t, dir, "v1")
	if left, _ := filepath.Glob(filepath.Join(dir, socketFolder, "*")); len(left) != 1 || left[0] != s.Path {
		t.Errorf("sockets: %v", left)
	}
}

func TestCommandsOverTCPNeedTheToken(t *testing.T) {
	for _, c := range []struct {
		configured, given string
		read, command     error
	}{
		{"", "", nil, monitor.ErrReadOnly},
		{"", "anything", nil, monitor.ErrReadOnly},
		{"s3cret", "", nil, monitor.ErrReadOnly},
		{"s3cret", "s3cre", ErrWrongToken, ErrWrongToken},
		{"s3cret", "s3cret\n", nil, nil},
	} {
		server := httptest.NewServer(Handler(process(t, "v1"), Token(c.configured).Check))
		client, err := DialURL(strings.TrimPrefix(server.URL, "http://")+"/", c.given)
		if err != nil {
			t.Fatal(err)
		}
		s, read := client.Snapshot(t.Context())
		_, command := pause(t, client)
		if !errors.Is(read, c.read) || !errors.Is(command, c.command) || s.Process.ReadOnly != errors.Is(c.command, monitor.ErrReadOnly) {
			t.Errorf("%+v: read %v, command %v, read-only %v", c, read, command, s.Process.ReadOnly)
		}
		server.Close()
	}
}

func TestAnotherServerIsNamedWithoutItsSecrets(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	c, _ := DialURL(strings.Replace(server.URL, "//", "//me:hunter2@", 1)+"/hunter2", "")
	for range 2 {
		if _, err := c.Snapshot(t.Context()); !errors.Is(err, ErrUnreachable) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
		server.Close()
	}
}

func TestBadBodiesAreRefused(t *testing.T) {
	handler := Handler(process(t, "v1"), Token("").Check)
	for body, want := range map[string]int{
		`{"fliter":"timeout"}`: http.StatusBadRequest,
		`{"limit":`:            http.StatusBadRequest,
		`{"filter":"` + strings.Repeat("x", maxQueryBytes) + `"}`: http.StatusRequestEntityTooLarge,
	} {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, Prefix+"dead-letters", strings.NewReader(body)))
		if w.Code != want {
			t.Errorf("%.30s: HTTP %d, want %d", body, w.Code, want)
		}
	}
}
