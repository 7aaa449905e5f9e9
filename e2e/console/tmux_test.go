// Package console drives the built binary in real terminals.
package console

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

// terminal is a shell in a tmux server of its own, with basalt on its PATH.
type terminal struct {
	t      testing.TB
	host   *harness.Basalt
	socket string
}

func openTerminal(t testing.TB, host *harness.Basalt, columns, rows int) *terminal {
	t.Helper()
	term := &terminal{t: t, host: host, socket: filepath.Join(host.Dir, "tmux-"+strconv.FormatInt(time.Now().UnixNano(), 36))}
	host.WriteFile("tmux.conf", "set -g status off\nset -g set-clipboard on\nset -g default-terminal tmux-256color\n")
	term.tmux("-f", "tmux.conf", "new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows),
		"env", "PS1=ready> ", "PATH="+filepath.Dir(harness.Binary(t))+":"+os.Getenv("PATH"), "bash", "--norc", "--noprofile")
	t.Cleanup(term.hangUp)
	return term.sees("ready>")
}

func (term *terminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", term.socket}, args...)...)
	cmd.Dir, cmd.Env = term.host.Dir, append(term.host.Env(), "LANG=C.UTF-8")
	return cmd
}

func (term *terminal) tmux(args ...string) string {
	term.t.Helper()
	out, err := term.command(args...).CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// hangUp ends this terminal's server, as a dropped link would.
func (term *terminal) hangUp() { _ = term.command("kill-server").Run() } // it may have ended already

// run types a command at the shell, which reports its exit code.
func (term *terminal) run(line string) *terminal {
	term.t.Helper()
	return term.types(line + `; echo "exit $?"`).press("Enter")
}

// press takes tmux's names for keys, separated by spaces.
func (term *terminal) press(keys string) *terminal {
	term.t.Helper()
	term.tmux(append([]string{"send-keys", "--"}, strings.Fields(keys)...)...)
	return term
}

func (term *terminal) types(text string) *terminal {
	term.t.Helper()
	term.tmux("send-keys", "-l", "--", text)
	return term
}

func (term *terminal) resize(columns, rows int) *terminal {
	term.t.Helper()
	term.tmux("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
	return term
}

func (term *terminal) screen() string { return term.tmux("capture-pane", "-p") }

// sees waits until the screen matches all the patterns at once.
func (term *terminal) sees(patterns ...string) *terminal {
	term.t.Helper()
	deadline := time.Now().Add(harness.Patience)
	for {
		screen, missing := term.screen(), ""
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(screen) {
				missing = pattern
			}
		}
		if missing == "" {
			return term
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("the screen never showed %q:\n%s", missing, screen)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// isRestored checks, at the shell's prompt, the screen, the cursor and the line discipline.
func (term *terminal) isRestored() {
	term.t.Helper()
	if got := term.tmux("display-message", "-p", "#{alternate_on} #{cursor_flag}"); got != "0 1\n" {
		term.t.Errorf("alternate screen and cursor: %q, want 0 1", got)
	}
	term.run(`clear; stty -a | grep -oE -- '-?(icanon|echo) ' | tr -d '\n'`).sees(`(?m)^icanon echo exit 0`)
}
