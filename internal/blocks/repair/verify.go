package repair

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/blame"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// MaxSample is the largest sample that Verify draws.
const MaxSample = 1_000_000

// How much is compared in one transaction.
const compareRows, compareParts = 50_000, 500

// Check says what Verify is to do.
type Check struct {
	Within span.Range
	Sample int64 // so many random heights for each handler; 0 for all
	Repair bool
}

// Report is the outcome of Verify.
type Report struct {
	Handlers []Findings `json:"handlers"`
	// Unchecked is the covered heights that could not be fetched.
	Unchecked blame.Missed `json:"unchecked,omitzero"`
	// Unsampled is the covered heights that a sample was not drawn from, since no node holds them.
	Unsampled span.Set `json:"unsampled,omitempty"`
	// Expired is the heights that retention has removed, for one handler at least.
	Expired span.Set `json:"expired,omitempty"`
}

// Findings are one handler's.
type Findings struct {
	Handler     string   `json:"handler"`
	Checked     int64    `json:"heights_checked"`
	Rows        int64    `json:"rows_checked"`
	Mismatched  span.Set `json:"mismatched"`
	MissingRows int64    `json:"missing_rows"` // on the chain and not stored
	ExtraRows   int64    `json:"extra_rows"`   // stored and not on the chain; a wrong row is one of each
	Repaired    bool     `json:"repaired"`     // all of Mismatched
	// A repair has Replaced the heights for which every node that holds them gave the same rows.
	// ConfirmedBy names those nodes, and Disputed is the heights that it left alone.
	Replaced    span.Set       `json:"replaced,omitempty"`
	ConfirmedBy []string       `json:"confirmed_by,omitempty"`
	Disputed    []blame.Missed `json:"disputed,omitempty"`

	losing span.Set // the heights with extra rows
}

// Clean reports whether every height asked for was checked, and is now right.
func (r Report) Clean() bool {
	return len(r.Unchecked.Heights) == 0 && !slices.ContainsFunc(r.Handlers, func(f Findings) bool { return len(f.Mismatched) > 0 && !f.Repaired })
}

// Verify fetches covered heights again and compares the rows both ways.
func (r Runner) Verify(ctx context.Context, check Check) (report Report, err error) {
	standings, err := coverage.Standings(ctx, r.DB.Pool, events.Names(r.Handlers), check.Within)
	if err != nil {
		return report, err
	}
	removed, err := expired.ByHandler(ctx, r.DB.Pool)
	if err != nil {
		return report, err
	}
	var unheld span.Set
	wanted := make([]span.Set, len(r.Handlers))
	pending := make([]fetched, len(r.Handlers))
	for i, h := range r.Handlers {
		report.Expired = report.Expired.Union(removed[h.Name()].Within(check.Within))
		covered := standings[h.Name()].Covered.Within(check.Within)
		wanted[i] = covered.Intersect(blame.New(r.Source).Held(h.Filter()))
		if check.Sample > 0 && len(wanted[i]) > 0 {
			report.Unsampled = report.Unsampled.Union(covered.Subtract(wanted[i]))
			wanted[i] = sample(wanted[i], check.Sample)
		} else {
			unheld = unheld.Union(covered.Subtract(wanted[i]))
		}
		report.Handlers = append(report.Handlers, Findings{Handler: h.Name(), Mismatched: span.Set{}})
	}
	comparePending := func(handler int) error {
		defer func() { pending[handler] = fetched{} }()
		return r.comparePending(ctx, handler, pending[handler], &report.Handlers[handler])
	}
	report.Unchecked, err = r.fetch(ctx, wanted, func(handler int, rows *events.Rows, _ []cosmos.Block) error {
		p := &pending[handler]
		p.heights = append(p.heights, rows.Heights)
		p.parts = append(p.parts, rows)
		p.rows += rows.Len()
		p.bytes += rows.Size()
		if p.rows < compareRows && p.bytes < compareBytes && len(p.parts) < compareParts {
			return nil
		}
		return comparePending(handler)
	})
	for i := 0; i < len(pending) && err == nil; i++ {
		err = comparePending(i)
		if found := &report.Handlers[i]; err == nil && check.Repair && len(found.Mismatched) > 0 {
			err = r.mend(ctx, i, found)
		}
	}
	if len(unheld) > 0 {
		report.Unchecked = blame.Missed{Heights: report.Unchecked.Heights.Union(unheld), Reason: "no endpoint holds them"}
	}
	return report, err
}

// compareBytes bounds a comparison of large rows, such as messages.
const compareBytes = 16 << 20

// fetched is one handler's rows that await comparison.
type fetched struct {
	heights []span.Set // of each part
	parts   []*events.Rows
	rows    int
	bytes   int
}

func (r Runner) comparePending(ctx context.Context, handler int, chain fetched, into *Findings) error {
	if len(chain.parts) == 0 {
		return nil
	}
	heights := span.NewSet(slices.Concat(chain.heights...)...)
	found, err := compare(ctx, r.DB, r.Handlers[handler].Table(), heights, chain.parts)
	if err != nil {
		return err
	}
	into.Checked += heights.Len()
	into.Rows += int64(chain.rows)
	if len(found.heights) == 0 {
		return nil
	}
	// A running indexer may have expired them since the check began.
	removed, err := expired.ByHandler(ctx, r.DB.Pool)
	found.heights = found.heights.Subtract(removed[r.Handlers[handler].Name()])
	if err != nil || len(found.heights) == 0 {
		return err
	}
	into.Mismatched = into.Mismatched.Union(found.heights)
	into.MissingRows += found.missing
	into.ExtraRows += found.extra
	into.losing = into.losing.Union(found.losing)
	return nil
}

// sample returns n of the heights, all equally likely, by Floyd's method.
func sample(heights span.Set, n int64) span.Set {
	total := heights.Len()
	if n >= total {
		return heights
	}
	chosen := make(map[int64]bool, n)
	for top := total - n; top < total; top++ {
		pick := rand.Int64N(top + 1)
		if chosen[pick] {
			pick = top
		}
		chosen[pick] = true
	}
	var (
		picks  []span.Range
		passed int64
	)
	for _, place := range slices.Sorted(maps.Keys(chosen)) {
		for place >= passed+heights[0].Len() {
			passed += heights[0].Len()
			heights = heights[1:]
		}
		picks = append(picks, span.At(heights[0].From+place-passed))
	}
	return span.NewSet(picks...)
}
