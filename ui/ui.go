// Package ui is the terminal console. It pulls all that it shows from a
// monitor.Monitor, so nothing that happens to the terminal can hold up indexing.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	_ "github.com/basalt-indexer/basalt/ui/quiet" // must be initialised before Bubble Tea
	"github.com/basalt-indexer/basalt/ui/tab"
)

// Options says what to show, and what quitting means.
type Options struct {
	Monitor monitor.Monitor
	ASCII   bool
	// BenchmarkOnly shows that tab alone.
	BenchmarkOnly bool
	// Stop is called each time that the operator confirms a quit, and Stopping is closed once
	// a stop is under way, whoever asked for it. Both are nil in an attached
	// view, which the quit key simply closes.
	Stop     func()
	Stopping <-chan struct{}
	Export   tab.Export
	// Detach, if set, begins a stop after which the work goes on without the terminal, or says why it cannot.
	Detach func() error
	// Instances, if set, lists what an attached view can switch to, and Name is Monitor's among
	// them. With no Monitor, the view opens on that list.
	Instances func(context.Context) ([]monitor.Instance, error)
	Name      string
}

// ErrTerminalLost means that the terminal can no longer be read or written.
var ErrTerminalLost = errors.New("the terminal was lost")

// Console is the UI on one terminal.
type Console struct {
	opts Options
	in   *os.File
	out  *output
}

// New prepares a console; nothing is written before Run.
func New(in, out *os.File, opts Options) *Console {
	return &Console{opts: opts, in: in, out: newOutput(out)}
}

// Stalled reports whether whoever reads the terminal has stopped doing so. The
// console picks up again if they resume.
func (c *Console) Stalled() bool { return c.out.stalled() }

// frameRate is how often a changed frame is looked for. It is Bubble Tea's
// highest, since a key waits for the next look; an unchanged frame sends nothing.
const frameRate = 120

// farewell is how long a closing console waits for its terminal to take the last bytes.
const farewell = 2 * time.Second

// Run shows the console until ctx ends, an attached view is quit, or the
// terminal is lost. It leaves the terminal as it found it, also after a panic,
// and handles no signal but a change of size.
func (c *Console) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	painter := draw.NewPainter(lipgloss.NewRenderer(c.out.File), c.opts.ASCII)
	catcher := &panicCatcher{model: newModel(ctx, c.opts, painter, c.out), quit: cancel}
	program := tea.NewProgram(catcher,
		tea.WithInput(c.in), tea.WithOutput(c.out), tea.WithAltScreen(), tea.WithoutSignalHandler(), tea.WithFPS(frameRate))
	go func() {
		c.out.watch(ctx)
		timer := time.AfterFunc(farewell, c.out.abandon)
		defer timer.Stop()
		program.Quit()
		program.Wait()
	}()

	_, err := program.Run()
	switch {
	case catcher.err != nil || errors.Is(err, tea.ErrProgramPanic):
		return fmt.Errorf("the console failed: %w", errors.Join(catcher.err, err))
	case err != nil:
		return fmt.Errorf("%w: %w", ErrTerminalLost, err)
	case c.out.lost():
		return ErrTerminalLost
	}
	return nil
}
