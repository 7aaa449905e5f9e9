package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/span"
)

// letterChoice picks dead letters. Values of one kind are alternatives; the kinds must all match.
type letterChoice struct {
	heights        span.Set
	between        span.Range
	classes        []string
	jobs           []int64
	handler        string
	all, dismissed bool
}

func addLetterFlags(flags flagSet) *letterChoice {
	c := &letterChoice{}
	flags.Func("height", "a `height`, or a range such as 100-200", c.addHeights)
	heightFlag(flags, "from", "the lowest `height`", &c.between.From)
	heightFlag(flags, "to", "the highest `height`", &c.between.To)
	flags.Func("class", "a `class`, as basalt dead list shows it", func(class string) error {
		c.classes = append(c.classes, strings.ToLower(class))
		return nil
	})
	flags.Func("job", "a job's `id`", func(value string) error {
		id, err := strconv.ParseInt(value, 10, 64)
		c.jobs = append(c.jobs, id)
		return err
	})
	flags.StringVar(&c.handler, "handler", "", "only this handler's `name`")
	flags.BoolVar(&c.all, "all", false, "every dead letter")
	flags.BoolVar(&c.dismissed, "dismissed", false, "include dismissed ones, as naming their heights does")
	return c
}

func (c *letterChoice) addHeights(value string) error {
	heights, err := span.Parse(value)
	c.heights = c.heights.Add(heights)
	return err
}

// complete takes the operands, once the flags are parsed.
func (c *letterChoice) complete(operands []string) error {
	for _, operand := range operands {
		if operand == "" || operand[0] > '9' {
			c.classes = append(c.classes, strings.ToLower(operand))
		} else if err := c.addHeights(operand); err != nil {
			return usagef("%w", err)
		}
	}
	if c.between == (span.Range{}) {
		return nil
	}
	between := span.Range{From: max(1, c.between.From), To: cmp.Or(c.between.To, span.MaxHeight)}
	if between.Empty() {
		return usagef("-to is below -from")
	}
	c.heights = c.heights.Add(between)
	return nil
}

func (c *letterChoice) given() bool {
	return c.all || c.handler != "" || len(c.heights)+len(c.classes)+len(c.jobs) > 0
}

func (c *letterChoice) picks(row monitor.DeadRow) bool {
	named := len(c.heights)+len(c.jobs) == 0 || c.heights.Contains(row.Heights.From) || slices.Contains(c.jobs, row.JobID)
	return named && (len(c.classes) == 0 || slices.Contains(c.classes, row.Class)) && (c.handler == "" || strings.EqualFold(c.handler, row.Handler))
}

// chosen is a source cut down to a choice.
type chosen struct {
	live.DeadSource
	choice *letterChoice
}

func (c chosen) Letters(ctx context.Context) ([]monitor.DeadRow, error) {
	rows, err := c.DeadSource.Letters(ctx)
	return slices.DeleteFunc(rows, func(row monitor.DeadRow) bool { return !c.choice.picks(row) }), err
}
