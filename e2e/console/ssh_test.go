package console

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
)

func TestHangUpThenAttach(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("● backfilling").hangUp()
	s.logFileSays("the terminal was lost")
	s.keepsIndexing()

	term := openTerminal(t, s.Basalt, 80, 24).run("basalt attach").sees("attached", "● backfilling", "ETA")
	term.press("P").sees("‖ paused").press("q").sees("exit 0").isRestored()
	if report := s.MustRun("status").Stdout; !strings.Contains(report, "Paused by the operator") || !strings.Contains(report, payments) {
		t.Errorf("after detaching, status says:\n%s", report)
	}
	s.logFileSays(`"msg":"progress"`)

	term.run("basalt attach").sees("‖ paused")
	s.terminate()
	term.sees("✕ stale", `This picture is \d+ s old`, payments)
	s.Start()
	term.sees("● backfilling")
}

func TestAttachOverHTTPIsReadOnlyWithoutTheToken(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Setenv("WEB_TOKEN", "a-token-for-this-test")
	url := s.Start().WebURL()
	s.Setenv("WEB_TOKEN", "")
	term := openTerminal(t, s.Basalt, 100, 30).run("basalt attach "+url).sees("read-only", "● backfilling")
	term.press("P").sees("This view is read-only").press("q").sees("exit 0")
	if state := s.status().State; state != monitor.Backfilling {
		t.Fatalf("the state is %s", state)
	}
	term.run("WEB_TOKEN=a-token-for-this-test basalt attach " + url).sees("attached").press("P").sees("‖ paused")

	if r := s.Expect(2, "attach"); !strings.Contains(r.Stderr, "needs a terminal") {
		t.Errorf("attach without a terminal says %q", r.Stderr)
	}
}

func TestASignalShowsTheDrainAndASecondStopCancelsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("● backfilling", "ETA")
	for _, node := range s.nodes {
		node.Inject(sim.Rule{Fault: sim.Silent, Method: "block_results"})
	}
	harness.Eventually(t, "a request that hangs", func() bool { return s.nodes[0].Stats().Faulted+s.nodes[1].Stats().Faulted > 0 })
	if err := syscall.Kill(s.status().Process.PID, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	term.sees("draining", "Basalt is stopping").press("q").sees("exit 0").isRestored()
	s.logFileSays("stopping at once")
}

// SIGQUIT ends a Go program as a panic that nothing recovers does: with a report, and no deferred call.
func TestTheTerminalIsRestoredAfterACrash(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("● backfilling")
	if err := syscall.Kill(s.status().Process.PID, syscall.SIGQUIT); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the report and the exit code", func() bool {
		history := term.tmux("capture-pane", "-p", "-S", "-")
		return strings.Contains(history, "goroutine ") && strings.Contains(history, "exit 2")
	})
	term.isRestored()
	s.logFileSays("SIGQUIT")
}

func TestABackgroundJobRunsHeadless(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	term := openTerminal(t, s.Basalt, 200, 40).types("basalt &\r").sees("running headless", `"msg":"progress".*"blocks_per_sec":[1-9].*"eta"`)
	term.hangUp()
	s.logFileSays("the terminal was lost")
	s.keepsIndexing()
}

// startOnPTY runs basalt on a pseudo-terminal that answers no query, and returns its far end.
func startOnPTY(t testing.TB, host *harness.Basalt, args ...string) (*exec.Cmd, *os.File) {
	cmd := exec.Command(harness.Binary(t), args...)
	cmd.Dir, cmd.Env = host.Dir, append(host.Env(), "TERM=xterm-256color")
	far, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it has usually ended
		_ = cmd.Wait()
		far.Close()
	})
	return cmd, far
}

// Importing Bubble Tea would ask for the background colour, and wait five seconds for it.
func TestASilentTerminalIsAskedNothing(t *testing.T) {
	t.Parallel()
	_, far := startOnPTY(t, newHost(t), "-h")
	out, _ := io.ReadAll(far) // a pseudo-terminal ends in an error
	if !bytes.Contains(out, []byte("Usage")) || bytes.ContainsRune(out, '\x1b') {
		t.Errorf("got %q", out)
	}
}

func TestAStalledReaderStopsNeitherIndexingNorTheExit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	cmd, far := startOnPTY(t, s.Basalt)
	go func() { // nobody reads the frames that these keys draw
		for range 500 {
			_, _ = far.WriteString("\t")
			time.Sleep(20 * time.Millisecond)
		}
	}()
	s.logFileSays(`"msg":"progress"`) // which is logged only while nobody watches
	s.keepsIndexing()
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("the exit: %v", err)
	}
}
