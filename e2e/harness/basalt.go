package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/testkit/loopback"
)

// Basalt is one host: a folder to run in, and an environment. It inherits no
// setting from the machine, reaches no host but its own and takes no fixed port.
// Without UseDatabase it runs a private PostgreSQL in DataDir.
type Basalt struct {
	Dir     string // the working directory, and HOME
	DataDir string
	// Program, if set, is run in place of [Binary].
	Program string

	t   testing.TB
	env []string
}

// New makes a host that is removed when the test ends.
func New(t testing.TB) *Basalt {
	t.Helper()
	// Not t.TempDir: its paths are too long for a Unix socket, and closed to PostgreSQL's user.
	dir, err := os.MkdirTemp("", "basalt-e2e-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	b := &Basalt{t: t, Dir: dir, DataDir: filepath.Join(dir, "data")}
	for _, name := range []string{"PATH", "TMPDIR", "BASALT_PG_BIN"} {
		b.Setenv(name, os.Getenv(name))
	}
	for name, value := range loopback.Env() {
		b.Setenv(name, value)
	}
	b.Setenv("HOME", dir)
	b.Setenv("BASALT_DATA_DIR", b.DataDir)
	b.Setenv("BASALT_CONFIG_DIR", filepath.Join(dir, "etc"))
	b.Setenv("SNAPSHOTTERS_HANDLERS", "none")
	b.Setenv("WEB_ADDR", "127.0.0.1:0")
	return b
}

// Setenv sets a variable for later runs. Basalt reads an empty one as unset.
func (b *Basalt) Setenv(name, value string) {
	b.env = slices.DeleteFunc(b.env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	b.env = append(b.env, name+"="+value)
}

// Env is the whole environment, for running [Binary] through another program such as tmux.
func (b *Basalt) Env() []string { return slices.Clone(b.env) }

// UseDatabase points later runs at a PostgreSQL URL.
func (b *Basalt) UseDatabase(url string) { b.Setenv("DATABASE_URL", url) }

// Configure writes config.yml from sections of YAML.
func (b *Basalt) Configure(sections ...string) {
	b.t.Helper()
	b.WriteFile("config.yml", strings.Join(sections, "\n")+"\n")
}

// WriteFile writes a file under Dir.
func (b *Basalt) WriteFile(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		b.t.Fatal(err)
	}
}

// Endpoint is an entry of network.endpoints, in YAML.
type Endpoint string

// RPC is a CometBFT endpoint.
func RPC(url string) Endpoint { return Endpoint(fmt.Sprintf("{kind: rpc, url: %q}", url)) }

// REST is an LCD endpoint.
func REST(url string) Endpoint { return Endpoint(fmt.Sprintf("{kind: rest, url: %q}", url)) }

// Network is the config section that lists the endpoints.
func Network(endpoints ...Endpoint) string {
	section := "network:\n  endpoints:"
	for _, e := range endpoints {
		section += "\n    - " + string(e)
	}
	return section
}

// Run runs a command to its end, without a terminal.
func (b *Basalt) Run(args ...string) Result {
	b.t.Helper()
	return b.Start(args...).Wait()
}

// MustRun is Run, and fails the test unless the exit code is 0.
func (b *Basalt) MustRun(args ...string) Result {
	b.t.Helper()
	return b.Expect(0, args...)
}

// Expect is Run, and fails the test on any other exit code.
func (b *Basalt) Expect(code int, args ...string) Result {
	b.t.Helper()
	result := b.Run(args...)
	if result.Code != code {
		b.t.Fatalf("basalt %s: exit code %d, want %d", strings.Join(args, " "), result.Code, code)
	}
	return result
}
