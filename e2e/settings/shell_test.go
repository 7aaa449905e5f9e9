package settings

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func TestSQLRunsEveryStatementInOrder(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	result := b.MustRun("sql", "-c", "CREATE TEMP TABLE t AS SELECT 41 AS n", "-c", "SELECT n + 1 FROM t", "--", "-qAt")
	if result.Output() != "42\n" {
		t.Errorf("got %q", result.Output())
	}
}

func TestACommandSaysWhenItMakesANewDatabase(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	wantAll(t, b.MustRun("sql", "-data-dir", "tpyo", "-c", "SELECT 1").Stderr, "tpyo holds no database", "check -data-dir")
	wantAll(t, b.MustRun("dead", "list", "-data-dir", "other").Stderr, "other holds no database")
	if again := b.MustRun("sql", "-data-dir", "tpyo", "-c", "SELECT 1").Stderr; again != "" {
		t.Errorf("the second run says %q", again)
	}
}

func TestBashCompletesTheTablesCommands(t *testing.T) {
	t.Parallel()
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	script, _ := filepath.Abs("../../deploy/completions/basalt.bash")
	b := harness.New(t)
	for typed, want := range map[string]string{
		"pa": "pause", "wo": "workers", "endpoint ": "add disable enable probe", "benchmark ": "apply cancel start",
		"wallet blacklist -r": "-reason", "endpoint probe -p": "-pid", "endpoint probe one -p": "-pid",
	} {
		args := append([]string{"-c", `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _basalt "$1"; echo "${COMPREPLY[*]}"`, script, harness.Binary(t)},
			strings.Split(typed, " ")...)
		if got := strings.TrimSpace(b.StartProgram(bash, args...).Wait().Output()); got != want {
			t.Errorf("%q completes to %q, want %q", typed, got, want)
		}
	}
}
