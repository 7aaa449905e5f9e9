package ui

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/ui/draw"
)

// requestTimeout leaves room for a command on a hundred thousand dead letters.
const requestTimeout = time.Minute

// Go implements tab.Frame.
func (m *model) Go(work func(context.Context, monitor.Monitor) func()) {
	m.pending = append(m.pending, func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, requestTimeout)
		defer cancel()
		var then resumed
		err := panics.Run(func() error {
			then = work(ctx, m.opts.Monitor)
			return nil
		})
		if err != nil {
			return panicked{err}
		}
		return then
	})
}

type order struct {
	cmd  monitor.Command
	then []func(monitor.Result)
}

// Do implements tab.Frame. Commands are sent one at a time, in the order of their keys.
func (m *model) Do(cmd monitor.Command, then ...func(monitor.Result)) {
	m.frozen = false
	m.orders = append(m.orders, order{cmd, then})
	if len(m.orders) == 1 {
		m.send(m.orders[0])
	}
}

func (m *model) send(o order) {
	m.Go(func(ctx context.Context, to monitor.Monitor) func() {
		result, err := to.Do(ctx, o.cmd)
		return func() {
			opened := m.openSheet(o.cmd, result, err)
			if opened {
				m.flash = flash{}
			} else if err != nil {
				m.notify(draw.Bad.F("✕ %v", err), 10)
			} else {
				m.Say("%s", cmp.Or(result.Warning, result.Message))
				for _, then := range o.then {
					then(result)
				}
			}
			m.poll()
			m.orders = m.orders[1:]
			if len(m.orders) > 0 {
				m.send(m.orders[0])
			}
		}
	})
}

// flash is a message in the status line that clears itself.
type flash struct {
	line  draw.Line
	ticks int
}

func (m *model) notify(line draw.Line, seconds int) { m.flash = flash{line, seconds} }

// Say implements tab.Frame.
func (m *model) Say(format string, args ...any) {
	m.notify(draw.Good.S("✓ "+fmt.Sprintf(format, args...)), 5)
}

// Refuse implements tab.Frame.
func (m *model) Refuse(format string, args ...any) {
	m.notify(draw.Warn.S("▲ "+fmt.Sprintf(format, args...)), 5)
}

// Copy implements tab.Frame, with OSC 52: the clipboard of the host that Basalt
// runs on is not the operator's.
func (m *model) Copy(what, text string) {
	m.Go(func(context.Context, monitor.Monitor) func() {
		_, err := io.WriteString(m.clipboard, ansi.SetSystemClipboard(text))
		return func() {
			if err != nil {
				m.Refuse("Could not copy: %v.", err)
				return
			}
			m.Say("Sent %s to your terminal's clipboard.", what)
		}
	})
}
