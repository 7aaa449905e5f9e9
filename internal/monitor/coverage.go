package monitor

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Coverage places the heights of one handler. The sets may overlap and reach
// outside the window: a height has the state of the first set that holds it,
// in the order below, and is missing if none does.
type Coverage struct {
	Handler     string     `json:"handler"`
	Window      span.Range `json:"window"`
	Indexed     span.Set   `json:"indexed"`
	Expired     span.Set   `json:"expired,omitempty"` // too old for indexer.keep, and so no hole
	InFlight    span.Set   `json:"in_flight"`
	Dead        span.Set   `json:"dead"` // retrying or permanent
	Dismissed   span.Set   `json:"dismissed"`
	Unreachable span.Set   `json:"unreachable"` // beyond every node's horizon
}

// Disjoint returns the coverage with each height of the window in one set at most.
func (c Coverage) Disjoint() Coverage {
	rest := span.NewSet(c.Window)
	for _, set := range []*span.Set{&c.Indexed, &c.Expired, &c.InFlight, &c.Dead, &c.Dismissed, &c.Unreachable} {
		if len(*set) > 0 {
			*set, rest = rest.Intersect(*set), rest.Subtract(*set)
		}
	}
	return c
}

// InspectQuery names a range of one handler.
type InspectQuery struct {
	Handler string     `json:"handler"`
	Heights span.Range `json:"heights"`
}

// Inspection describes the rows stored for a range.
type Inspection struct {
	Rows int64 `json:"rows"`
	// Capped is set where counting stopped early, so Rows is a lower bound.
	Capped bool `json:"capped"`
	// From and To date the lowest and the highest row.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}
