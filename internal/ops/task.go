package ops

import (
	"context"
	"encoding/json"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Task is the long work of a command that has been found valid. A shell waits for it, and a
// running process does it in the [Background].
type Task struct {
	Name string // the command's name in a shell
	// Unit is what Run's progress counts, in the singular.
	Unit string
	// IfStopped says what holds after Run's context has ended.
	IfStopped string
	Run       func(ctx context.Context, progress func(done, total int64)) (Outcome, error)
}

// Outcome is how a task went that ran to its end.
type Outcome struct {
	// Lines are the report for a person, and JSON the same for a program.
	Lines []string
	JSON  json.RawMessage
	// Shortfall is set if heights are left wrong or unchecked. It has the next step.
	Shortfall error
}

func newOutcome[Report any](report Report, shortfall error, lines ...string) (Outcome, error) {
	encoded, err := json.Marshal(report)
	return Outcome{Lines: lines, JSON: encoded, Shortfall: shortfall}, err
}

func (t Table) perform(ctx context.Context, task Task) (monitor.Result, error) {
	if t.Background != nil {
		return t.Background.start(task)
	}
	return monitor.Result{}, t.Foreground(ctx, task)
}

func cancelTask(_ context.Context, t Table, _ monitor.Command) (monitor.Result, error) {
	return t.Background.cancel()
}
