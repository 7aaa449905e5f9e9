package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// program is an indexer and how it is run. Basalt and lava-indexer read the same config file.
type program struct {
	name, path string
	args, env  []string
	rollup     bool // it keeps mv_relay_daily current
	peer       bool // it gets the allowances in peer.go
}

func (l *lab) ours() program {
	return program{name: "basalt", path: l.basalt, env: []string{"DATABASE_URL=" + l.url}, rollup: true}
}

// job is what a program is asked to index. With no end it follows the tip.
type job struct {
	nodes    []string // their RPC URLs
	other    string   // an endpoint of another kind, in YAML
	from, to int64
}

func (j job) config() []byte {
	config := []byte("network:\n  endpoints:\n")
	for _, url := range j.nodes {
		config = fmt.Appendf(config, "    - {kind: rpc, url: %q}\n", url)
	}
	if j.other != "" {
		config = fmt.Appendf(config, "    - %s\n", j.other)
	}
	return fmt.Appendf(config, `indexer: {start_height: %d, end_height: %d}
database: {host: "", database: bench}
web: {addr: "127.0.0.1:0"}
snapshotters: {handlers: [none]}
`, j.from, j.to)
}

// process is a started program. Its other fields are valid once done is closed.
type process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}

	err  error
	wall time.Duration
	peak uint64
}

func (l *lab) start(ctx context.Context, prog program, j job) (*process, error) {
	return l.startWith(ctx, prog, "config.yml", j.config())
}

// startWith runs a program in a new folder that holds only its config file.
func (l *lab) startWith(ctx context.Context, prog program, configName string, config []byte) (*process, error) {
	path, errPath := filepath.Abs(prog.path)
	dir, errDir := os.MkdirTemp(l.dir, "")
	if err := errors.Join(errPath, errDir); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(dir, configName), config, 0o600); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	p := &process{cmd: exec.CommandContext(ctx, path, prog.args...), log: log.Name(), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = dir, log, log
	p.cmd.Env = append([]string{"HOME=" + dir, "BASALT_DATA_DIR=" + dir}, prog.env...)
	started := time.Now()
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		p.err = p.cmd.Wait()
		p.wall = time.Since(started)
		close(exited)
	}()
	go p.watchMemory(exited)
	return p, nil
}

// watchMemory follows the kernel's high-water mark. The figure in rusage will
// not do: a child inherits it from this process, which holds the node's blocks.
func (p *process) watchMemory(exited <-chan struct{}) {
	defer close(p.done)
	for {
		p.peak = max(p.peak, p.status().VmHWM)
		select {
		case <-exited:
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// status is zero once the process has gone.
func (p *process) status() (status procfs.ProcStatus) {
	if proc, err := procfs.NewProc(p.cmd.Process.Pid); err == nil {
		status, _ = proc.NewStatus()
	}
	return status
}

func (p *process) wait() error {
	<-p.done
	if p.err != nil {
		return fmt.Errorf("%s: %w\n%s", p.cmd.Path, p.err, p.tail())
	}
	return nil
}

func (p *process) cpu() time.Duration {
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

func (p *process) stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // wait reports a process that has already ended badly
	return p.wait()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.done
}

func (p *process) tail() string {
	log, _ := os.ReadFile(p.log)
	return strings.TrimSpace(string(log[max(0, len(log)-2000):]))
}

// until polls a condition while the process lives, for five minutes at most.
func (p *process) until(what string, every time.Duration, condition func() (bool, error)) error {
	deadline := time.After(5 * time.Minute)
	for {
		if met, err := condition(); met || err != nil {
			return err
		}
		select {
		case <-p.done:
			return fmt.Errorf("the indexer ended before %s\n%s", what, p.tail())
		case <-deadline:
			return fmt.Errorf("gave up waiting for %s\n%s", what, p.tail())
		case <-time.After(every):
		}
	}
}

var listening = regexp.MustCompile(`web server listening.*?(127\.0\.0\.1:\d+)\D`)

func (p *process) webURL() (url string, err error) {
	err = p.until("the web server's start", 10*time.Millisecond, func() (bool, error) {
		log, err := os.ReadFile(p.log)
		if match := listening.FindSubmatch(log); match != nil {
			url = "http://" + string(match[1])
		}
		return url != "", err
	})
	return url, err
}
