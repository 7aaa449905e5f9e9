package harness

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Result is how a run ended. Code is -1 after a fatal signal.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Output is both streams.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Process is a running program. It is killed when the test ends, and a failed test shows its last output.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	done           chan struct{}
}

// Start starts basalt without a terminal.
func (b *Basalt) Start(args ...string) *Process {
	b.t.Helper()
	if b.Program != "" {
		return b.StartProgram(b.Program, args...)
	}
	return b.StartProgram(Binary(b.t), args...)
}

// StartProgram starts another program in this host's folder and environment.
func (b *Basalt) StartProgram(path string, args ...string) *Process {
	b.t.Helper()
	p := &Process{t: b.t, cmd: exec.Command(path, args...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = b.Dir, b.Env(), &p.stdout, &p.stderr
	p.cmd.WaitDelay = time.Second // a child that outlives it may hold the pipes
	if err := p.cmd.Start(); err != nil {
		b.t.Fatal(err)
	}
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // the exit code is read from ProcessState
	}()
	b.t.Cleanup(func() {
		output := p.Kill().Output()
		if _, report, raced := strings.Cut(output, "WARNING: DATA RACE"); raced {
			b.t.Errorf("%s met a data race:%.6000s", p.cmd, report)
		}
		// The end of a crash's output is only the last goroutine's stack.
		if _, report, crashed := strings.Cut(output, "\nfatal error: "); crashed && b.t.Failed() {
			b.t.Logf("%s crashed: %.3000s", p.cmd, report)
		} else if b.t.Failed() {
			b.t.Logf("%s\n%s", p.cmd, output[max(0, len(output)-3000):])
		}
	})
	return p
}

// Pid is the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Log is what the process has written to stderr so far.
func (p *Process) Log() string { return p.stderr.String() }

// Printed is what the process has written to stdout so far.
func (p *Process) Printed() string { return p.stdout.String() }

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(Patience):
		p.Signal(syscall.SIGQUIT) // Go prints its stacks
		p.t.Fatalf("%s did not end within %v", p.cmd, Patience)
	}
	return Result{Code: p.cmd.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.Log()}
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() Result {
	p.Signal(syscall.SIGKILL)
	return p.Wait()
}

// Stop sends SIGTERM, waits, and fails the test unless the exit code is 0.
func (p *Process) Stop() Result {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	result := p.Wait()
	if result.Code != 0 {
		p.t.Fatalf("exit code %d after SIGTERM, want 0", result.Code)
	}
	return result
}

// Until waits for a condition, and fails the test at once if the process ends without it.
func (p *Process) Until(what string, condition func() bool) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		exited := p.Exited()
		met := condition()
		if exited && !met {
			p.t.Fatalf("exit code %d while waiting for %s", p.cmd.ProcessState.ExitCode(), what)
		}
		return met
	})
}

// WaitLog waits until stderr matches a regular expression, and returns the match and its groups.
func (p *Process) WaitLog(pattern string) (match []string) {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	p.Until("a log line like "+pattern, func() bool {
		match = re.FindStringSubmatch(p.Log())
		return match != nil
	})
	return match
}

// WebURL waits for the web server and returns its base URL.
func (p *Process) WebURL() string {
	p.t.Helper()
	return "http://" + p.WaitLog(`web server listening.*?(127\.0\.0\.1:\d+)\D`)[1]
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
