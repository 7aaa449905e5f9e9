package benchmark

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// The numbers of a plan, in the order of their rows.
const (
	batchSize = iota
	lowest
	highest
)

var settings = [...]struct {
	label string
	most  int
}{
	batchSize: {"batch size", monitor.MaxBenchBatch},
	lowest:    {"from", monitor.MaxBenchConcurrency},
	highest:   {"up to", monitor.MaxBenchConcurrency},
}

// form is the plan being edited: a row for each endpoint, then one for each setting.
type form struct {
	endpoints []string
	disabled  []string
	excluded  map[string]bool // has only the endpoints that the operator has ticked or unticked
	values    [len(settings)]int
	cursor    widget.Cursor
	// focus is the endpoint that the cursor was last moved onto.
	focus string
}

// offer takes the endpoints on offer and, the first time, the plan to start from.
func (f *form) offer(b monitor.Benchmark) {
	f.endpoints = b.Defaults.Endpoints
	for _, name := range b.Disabled {
		if !slices.Contains(f.disabled, name) {
			delete(f.excluded, name) // disabling it outranks an earlier tick
		}
	}
	f.disabled = b.Disabled
	if f.excluded != nil {
		return
	}
	plan := b.Defaults
	if b.Current != nil {
		plan = b.Current.Plan
	}
	f.excluded = map[string]bool{}
	f.values = [...]int{plan.BatchSize, plan.Min, plan.Max}
	for _, name := range f.endpoints {
		if !slices.Contains(plan.Endpoints, name) && !slices.Contains(f.disabled, name) {
			f.excluded[name] = true
		}
	}
}

// leftOut is the operator's choice or, without one, whether the endpoint is disabled.
func (f *form) leftOut(name string) bool {
	if excluded, chosen := f.excluded[name]; chosen {
		return excluded
	}
	return slices.Contains(f.disabled, name)
}

func (f *form) inUse() int { return len(f.endpoints) - len(f.disabled) }

func (f *form) plan() monitor.BenchPlan {
	return monitor.BenchPlan{
		Endpoints: slices.DeleteFunc(slices.Clone(f.endpoints), f.leftOut),
		BatchSize: f.values[batchSize], Min: f.values[lowest], Max: f.values[highest],
	}
}

func (f *form) rows() int { return len(f.endpoints) + len(settings) }

func (f *form) act(env *tab.Env, action keys.Action) {
	moved := f.cursor.Move(action, f.rows())
	f.cursor.Clamp(f.rows())
	setting := f.cursor.Index - len(f.endpoints)
	switch {
	case setting < 0 && moved:
		f.focus = f.endpoints[f.cursor.Index]
	case setting < 0 && action == keys.Mark:
		f.excluded[f.endpoints[f.cursor.Index]] = !f.leftOut(f.endpoints[f.cursor.Index])
	case setting < 0 && (action == keys.More || action == keys.Less):
		env.Refuse("Move down to a setting to change it.")
	case action == keys.More:
		f.set(setting, f.values[setting]*2)
	case action == keys.Less:
		f.set(setting, f.values[setting]/2)
	case action == keys.Mark:
		env.Ask(tab.Prompt{
			Label: settings[setting].label, Placeholder: fmt.Sprintf("1 to %d", settings[setting].most),
			Accept: func(typed string) error { return f.setTyped(setting, typed) },
		})
	}
}

func (f *form) setTyped(setting int, typed string) error {
	n, err := strconv.Atoi(typed)
	if err != nil || n < 1 || n > settings[setting].most {
		return fmt.Errorf("%q is not a whole number from 1 to %d", typed, settings[setting].most)
	}
	f.set(setting, n)
	return nil
}

// set keeps the range of concurrency rising, by pushing its other end.
func (f *form) set(setting, n int) {
	f.values[setting] = min(max(n, 1), settings[setting].most)
	if f.values[lowest] > f.values[highest] {
		f.values[lowest], f.values[highest] = f.values[setting], f.values[setting]
	}
}

func (f *form) ink(endpoint string) draw.Ink {
	return draw.Nth(max(slices.Index(f.endpoints, endpoint), 0))
}

// view draws the rows; note gives what to put beside an endpoint.
func (f *form) view(w, h int, note func(endpoint string) draw.Line) draw.Block {
	var out draw.Block
	from, to := f.cursor.Window(f.rows(), h)
	for i := from; i < to; i++ {
		var label, value draw.Line
		if setting := i - len(f.endpoints); setting >= 0 {
			label, value = draw.Dim.S(settings[setting].label), draw.Bold.F("%d", f.values[setting])
			if setting != batchSize {
				value = draw.Cat(value, draw.Dim.S(" at once"))
			}
		} else if name := f.endpoints[i]; f.leftOut(name) {
			label, value = draw.Dim.S("[ ] "+name), note(name)
			if value == nil && slices.Contains(f.disabled, name) {
				value = draw.Dim.S("disabled")
			}
		} else {
			label, value = draw.Cat(draw.Plain.S("[x] "), f.ink(name).S(name)), note(name)
		}
		out = append(out, widget.Row(draw.Spread(label, value, w-2), w, i == f.cursor.Index))
	}
	return out
}
