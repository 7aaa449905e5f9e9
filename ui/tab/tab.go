// Package tab is the seam between the frame and the tabs that it shows.
package tab

import (
	"context"
	"io"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
)

// Tab is one screen. Its methods run on the UI's goroutine and must not block:
// whatever waits goes through a Query or the Frame.
type Tab interface {
	// Scope says which keys apply now.
	Scope() keys.Scope
	// Refresh is called on showing the tab, and with each status while it shows.
	Refresh()
	Act(keys.Action)
	// View draws into w by h cells.
	View(w, h int) draw.Block
}

// Frame is what a tab can ask of the frame around it.
type Frame interface {
	// Go runs work in the background, and then, on the UI's goroutine, the
	// function that work returns.
	Go(work func(context.Context, monitor.Monitor) func())
	// Do sends a command and shows its result. If it is accepted, then is called.
	Do(cmd monitor.Command, then ...func(monitor.Result))
	// Say reports an outcome in the status line, and Refuse why a key cannot act.
	Say(format string, args ...any)
	Refuse(format string, args ...any)
	// Confirm asks a question, and calls yes if that is the answer.
	Confirm(question, detail string, yes func())
	Ask(Prompt)
	// Copy puts text on the clipboard of the operator's own machine.
	Copy(what, text string)
}

// Prompt asks for a line of text.
type Prompt struct {
	Label, Placeholder, Initial string
	// Accept takes the finished text. An error keeps the prompt open.
	Accept func(text string) error
	// Live also calls Accept as the text changes, and with Initial on cancelling.
	Live bool
}

// Env is shared by all tabs, and kept up to date by the frame.
type Env struct {
	Frame
	monitor.Snapshot
	// Charts is a status that is replaced less often on a large screen, where
	// scrolling every chart each second would flood a slow link.
	Charts monitor.Status
	// Alone is set where the benchmark runs with no pipeline behind it.
	Alone  bool
	Export Export
	// Follow shows what a link leads to, in its own tab. There, esc leads back.
	Follow func(Link)
}

// Link leads to some dead letters or, with a Table, to some rows.
type Link struct {
	Table  string // or its handler
	Filter string
}

// Nested is a Tab that has detail views, from which q leads back.
type Nested interface{ InDetail() bool }

// Host is a Tab that links lead to.
type Host interface {
	// Receive shows a link. The tab calls back when the operator leaves it.
	Receive(link Link, back func())
}

// Export says how and where a benchmark run is saved.
type Export struct {
	Dir       string // empty for the working directory
	JSON, CSV func(io.Writer, monitor.BenchRun) error
}

// Now is the clock of the process in view, which may be on another host.
func (e *Env) Now() time.Time { return e.At }

// Filter opens a prompt that narrows a list as it is typed.
func (e *Env) Filter(current, placeholder string, set func(string)) {
	e.Ask(Prompt{Label: "Filter", Placeholder: placeholder, Initial: current, Live: true, Accept: func(text string) error {
		set(text)
		return nil
	}})
}

// FilterCaption shows a filter in a panel's border.
func FilterCaption(filter string) draw.Line {
	if filter == "" {
		return nil
	}
	return draw.Warn.S("/" + filter)
}
