package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
)

// handover moves indexing to the background. A shell waits for the process that it started, so
// that one stores what it has and ends, and another starts with the same arguments.
type handover struct {
	args     []string
	settings *configFlags
	config   *config.Config
	monitor  monitor.Monitor
	tuning   func() config.Tuning
	left     atomic.Pointer[monitor.Status] // as it was when the operator detached; nil until then
}

// prepare refuses if the next process would not start.
func (h *handover) prepare() error {
	if os.Getpid() == 1 {
		return errors.New("its container would end with it; leave with the runtime's detach keys, such as ctrl+p ctrl+q")
	}
	if _, _, err := config.Load(h.settings.Options); err != nil {
		return fmt.Errorf("the settings no longer load: %s", secrets.Redact(err.Error()))
	}
	status, err := h.monitor.Snapshot(context.Background())
	if err == nil {
		h.left.Store(&status)
	}
	return err
}

// finish starts the next process, if the operator has asked for one, and waits until it is at work.
func (h *handover) finish(ctx context.Context) error {
	left := h.left.Load()
	if left == nil {
		return nil
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	logFile := cmp.Or(h.config.Log.File, filepath.Join(h.config.DataDir, "basalt.log"))
	next, err := h.start(logFile)
	if err != nil {
		return fmt.Errorf("indexing has stopped, and did not start in the background: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- next.Wait() }()
	fmt.Fprintln(os.Stderr, "Starting in the background.")
	orders := standingOrders(*left, h.tuning())
	for {
		restored := h.restore(ctx, next.Process.Pid, &orders)
		if restored || ctx.Err() != nil {
			break
		}
		select {
		case err := <-ended:
			if err != nil {
				return fmt.Errorf("the process in the background has ended (%w); see %s", err, logFile)
			}
			fmt.Println("The process in the background has finished its heights.")
			return nil
		case <-time.After(50 * time.Millisecond):
		}
	}
	fmt.Printf("Basalt goes on as process %d, logging to %s.\n%s opens its console, and kill %[1]d stops it.\n",
		next.Process.Pid, logFile, strings.TrimSpace("basalt attach "+h.config.Instance))
	return nil
}

func (h *handover) start(logFile string) (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	output, err := os.OpenFile(logFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	next := exec.Command(program, append([]string{"-headless"}, h.args...)...)
	next.Env = append(os.Environ(), "LOG_FILE="+logFile)
	next.Stdout, next.Stderr = output, output
	next.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return next, next.Start()
}

// restore gives a process the orders that are left, and reports whether it was ready for them.
func (h *handover) restore(ctx context.Context, pid int, orders *[]monitor.Command) bool {
	client, err := remote.DialDir(ctx, h.config.DataDir, pid)
	if err != nil {
		return false
	}
	defer client.Close()
	now, err := client.Snapshot(ctx)
	if err != nil || now.State == monitor.Starting && (!now.Process.Blocks || len(now.Endpoints) < h.filedEndpoints()) {
		return false
	}
	for len(*orders) > 0 {
		cmd := (*orders)[0]
		_, err := client.Do(ctx, cmd)
		if errors.Is(err, monitor.ErrUnavailable) && now.State == monitor.Starting {
			return false
		} else if err != nil {
			printWarnings([]string{fmt.Sprintf("%s was not carried over: %v", cmd.Op, err)})
		}
		*orders = (*orders)[1:]
	}
	return true
}

// filedEndpoints counts the nodes and providers that the next process starts with.
func (h *handover) filedEndpoints() int {
	return len(h.left.Load().Endpoints) - len(h.tuning().Added())
}

func standingOrders(left monitor.Status, tuning config.Tuning) (orders []monitor.Command) {
	if left.State == monitor.Paused {
		orders = append(orders, monitor.Command{Op: monitor.Pause})
	}
	for _, e := range tuning.Added() {
		orders = append(orders, monitor.Command{Op: monitor.AddEndpoint, Node: monitor.Node{URL: e.URL, Name: e.Name, Kind: e.Kind, Headers: e.Headers}})
	}
	filed := tuning.Filed.Network.Endpoints // the status lists them first, in their order
	for i, e := range left.Endpoints {
		if e.Health == monitor.Disabled {
			orders = append(orders, monitor.Command{Op: monitor.DisableEndpoint, Endpoint: e.Name})
		} else if i < len(filed) && filed[i].Disabled {
			orders = append(orders, monitor.Command{Op: monitor.EnableEndpoint, Endpoint: e.Name})
		}
	}
	if workers := tuning.Running.Indexer.FetchWorkers; workers != tuning.Filed.Indexer.FetchWorkers {
		orders = append(orders, monitor.Command{Op: monitor.SetWorkers, Workers: workers})
	}
	return orders
}
