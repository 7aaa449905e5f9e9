package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/report"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// overview is the list of the Basalts that an attached view can switch to.
type overview struct {
	shown  bool // in place of the tabs
	list   tab.Query[struct{}, []monitor.Instance]
	cursor widget.Cursor
	// statuses are asked for one by one, so that a silent host holds up no other line.
	statuses map[monitor.Monitor]*statusQuery
}

type statusQuery = tab.Query[struct{}, monitor.Status]

func (m *model) prepareOverview() {
	o := &m.overview
	o.shown = m.opts.Monitor == nil
	o.list.Fetch = func(ctx context.Context, _ monitor.Monitor, _ struct{}) ([]monitor.Instance, error) {
		return m.opts.Instances(ctx)
	}
	o.list.Arrived = func(_ struct{}, old []monitor.Instance) {
		widget.Follow(&o.cursor, old, o.list.Answer, func(a, b monitor.Instance) bool { return a.Name == b.Name })
		if o.shown {
			m.askEveryInstance()
		}
	}
}

func (m *model) askEveryInstance() {
	o := &m.overview
	asked := map[monitor.Monitor]*statusQuery{}
	for _, instance := range o.list.Answer {
		if instance.Monitor == nil {
			continue
		}
		query := o.statuses[instance.Monitor]
		if query == nil {
			query = &statusQuery{Fetch: func(ctx context.Context, _ monitor.Monitor, _ struct{}) (monitor.Status, error) {
				return instance.Ask(ctx)
			}}
		}
		query.Ask(m, struct{}{})
		asked[instance.Monitor] = query
	}
	o.statuses = asked
}

// sighting returns the last word of an instance, or false while the first is awaited.
func (o *overview) sighting(instance monitor.Instance) (report.Sighting, bool) {
	query := o.statuses[instance.Monitor]
	if query == nil {
		return report.Sighting{Instance: instance, Failure: instance.Err}, instance.Err != nil
	}
	return report.Sighting{Instance: instance, Status: query.Answer, Failure: query.Err}, query.Loaded || query.Err != nil
}

func (o *overview) indexOf(name string) int {
	return slices.IndexFunc(o.list.Answer, func(i monitor.Instance) bool { return i.Name == name })
}

func (m *model) amongSeveral() bool { return len(m.overview.list.Answer) > 1 }

func (m *model) showOverview() {
	if m.opts.Instances == nil {
		m.Refuse("This console is its process's own. basalt attach has the overview of all instances.")
		return
	}
	o := &m.overview
	o.shown = true
	o.statuses = nil
	o.cursor.Index = max(o.indexOf(m.opts.Name), 0)
	m.help = nil
	m.frozen = false
	m.poll()
}

func (m *model) actInOverview(action keys.Action) {
	o := &m.overview
	o.cursor.Move(action, len(o.list.Answer))
	switch {
	case action == keys.Open && len(o.list.Answer) > 0:
		if err := m.switchTo(o.list.Answer[o.cursor.Index]); err != nil {
			m.Refuse("%v.", err)
		}
	case action == keys.Back && m.opts.Monitor != nil:
		o.shown = false
		m.poll()
	}
}

// switchTo hands the screen to a new model, so that no late reply or old selection of this one
// can pass for the other instance's.
func (m *model) switchTo(instance monitor.Instance) error {
	switch {
	case instance.Stopped():
		return fmt.Errorf("%s is not running; start it with basalt -instance %[1]s, or its service", instance.Name)
	case instance.Err != nil:
		return instance.Err
	case len(m.orders) > 0:
		return errors.New("a command is still under way; switch once it is done")
	}
	opts := m.opts
	opts.Name, opts.Monitor = instance.Name, instance.Monitor
	next := newModel(m.ctx, opts, m.painter, m.clipboard)
	next.width, next.height = m.width, m.height
	if m.chosen {
		next.active, next.chosen = m.active, true
	}
	next.overview.list.Answer = m.overview.list.Answer
	next.poll()
	m.next = next
	return nil
}

// contextEntry is k9s's command for the same job.
func (m *model) contextEntry() entry {
	e := entry{name: "ctx", usage: "[NAME]", summary: "Switch to another instance or remote, or list them"}
	for _, instance := range m.overview.list.Answer {
		e.choices = append(e.choices, instance.Name)
	}
	e.run = func(words []string) error {
		if len(words) == 0 || m.opts.Instances == nil {
			m.showOverview()
			return nil
		}
		i := m.overview.indexOf(words[0])
		if i < 0 || len(words) > 1 {
			return fmt.Errorf("there is no instance or remote %.40q; tab lists them", strings.Join(words, " "))
		}
		return m.switchTo(m.overview.list.Answer[i])
	}
	return e
}
