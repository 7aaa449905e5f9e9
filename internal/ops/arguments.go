package ops

import (
	"errors"
	"flag"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Argument is an operand or a flag of a shell command. Read puts what was typed into the command.
type Argument struct {
	Name, Usage string
	Read        func(typed string, into *monitor.Command) error
	bare        bool // a flag that needs no value
}

// Define makes the argument a flag of the set.
func (a Argument) Define(flags *flag.FlagSet, into *monitor.Command) {
	read := func(typed string) error { return a.Read(typed, into) }
	if a.bare {
		flags.BoolFunc(a.Name, a.Usage, read)
	} else {
		flags.Func(a.Name, a.Usage, read)
	}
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
	{Name: "concurrency", Usage: "the `range` of requests at once, which doubles at each level (default 1-128)", Read: func(typed string, into *monitor.Command) error {
		levels, err := span.Parse(typed)
		if err != nil {
			return errors.New("want a number or a range, such as 4-64")
		}
		into.Plan.Min, into.Plan.Max = int(levels.From), int(levels.To)
		return nil
	}},
	{Name: "endpoint", Usage: "measure only the endpoint of this `name`; repeat it for several", Read: func(typed string, into *monitor.Command) error {
		into.Plan.Endpoints = append(into.Plan.Endpoints, typed)
		return nil
	}},
}

func word(name, usage string, field func(*monitor.Command) *string) Argument {
	return Argument{Name: name, Usage: usage, Read: func(typed string, into *monitor.Command) error {
		*field(into) = typed
		return nil
	}}
}

func number(name, usage string, field func(*monitor.Command) *int) Argument {
	return Argument{Name: name, Usage: usage, Read: func(typed string, into *monitor.Command) (err error) {
		*field(into), err = strconv.Atoi(typed)
		if err != nil {
			return errors.New("want a whole number")
		}
		return nil
	}}
}

func toggle(name, usage string, field func(*monitor.Command) *bool) Argument {
	return Argument{Name: name, Usage: usage, bare: true, Read: func(typed string, into *monitor.Command) (err error) {
		*field(into), err = strconv.ParseBool(typed)
		if err != nil {
			return errors.New("want true or false")
		}
		return nil
	}}
}
