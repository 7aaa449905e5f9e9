package ops

import (
	"errors"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Argument is an operand or a flag of a shell command. Read puts what was typed into the command.
type Argument struct {
	Name, Usage string
	Read        func(typed string, into *monitor.Command) error
}

var (
	endpointName = word("NAME", "", func(c *monitor.Command) *string { return &c.Endpoint })
	snapshotter  = word("SNAPSHOTTER", "", func(c *monitor.Command) *string { return &c.Snapshotter })
	date         = word("YYYY-MM-DD", "", func(c *monitor.Command) *string { return &c.Date })
	reason       = word("reason", "the `text` to show beside the wallets", func(c *monitor.Command) *string { return &c.Reason })
	workerCount  = number("N", "", func(c *monitor.Command) *int { return &c.Workers })
	heights      = Argument{Name: "FROM-TO", Read: func(typed string, into *monitor.Command) (err error) {
		into.Heights, err = span.Parse(typed)
		return err
	}}
)

// PlanFlags say what a benchmark measures.
var PlanFlags = []Argument{
	number("batch", "`heights` in each request (default 10)", func(c *monitor.Command) *int { return &c.Plan.BatchSize }),
	{"concurrency", "the `range` of requests at once, which doubles at each level (default 1-128)", func(typed string, into *monitor.Command) error {
		levels, err := span.Parse(typed)
		if err != nil {
			return errors.New("want a number or a range, such as 4-64")
		}
		into.Plan.Min, into.Plan.Max = int(levels.From), int(levels.To)
		return nil
	}},
	{"endpoint", "measure only the endpoint of this `name`; repeat it for several", func(typed string, into *monitor.Command) error {
		into.Plan.Endpoints = append(into.Plan.Endpoints, typed)
		return nil
	}},
}

func word(name, usage string, field func(*monitor.Command) *string) Argument {
	return Argument{name, usage, func(typed string, into *monitor.Command) error {
		*field(into) = typed
		return nil
	}}
}

func number(name, usage string, field func(*monitor.Command) *int) Argument {
	return Argument{name, usage, func(typed string, into *monitor.Command) (err error) {
		if *field(into), err = strconv.Atoi(typed); err != nil {
			return errors.New("want a whole number")
		}
		return nil
	}}
}
