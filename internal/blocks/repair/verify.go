package repair

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/pipeline/bisect"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
)

// MaxSample is the largest sample that Verify draws.
const MaxSample = 1_000_000

// How much is compared, and mended, in one transaction.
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
	Unchecked bisect.Missed `json:"unchecked,omitzero"`
	// Unsampled is the covered heights that a sample was not drawn from, since no node holds them.
	Unsampled span.Set `json:"unsampled,omitempty"`
}

// Findings are one handler's.
type Findings struct {
	Handler     string   `json:"handler"`
	Checked     int64    `json:"heights_checked"`
	Rows        int64    `json:"rows_checked"`
	Mismatched  span.Set `json:"mismatched"`
	MissingRows int64    `json:"missing_rows"` // on the chain and not stored
	ExtraRows   int64    `json:"extra_rows"`   // stored and not on the chain; a wrong row is one of each
	Repaired    bool     `json:"repaired"`
}

// Clean reports whether every height asked for was checked, and is now right.
func (r Report) Clean() bool {
	return len(r.Unchecked.Heights) == 0 && !slices.ContainsFunc(r.Handlers, func(f Findings) bool { return len(f.Mismatched) > 0 && !f.Repaired })
}

// Verify fetches covered heights again and compares the rows both ways.
func (r Runner) Verify(ctx context.Context, check Check) (report Report, err error) {
	standings, err := store.Standings(ctx, r.DB.Pool, events.Names(r.Handlers), check.Within)
	if err != nil {
		return report, err
	}
	var unheld span.Set
	wanted, pending := make([]span.Set, len(r.Handlers)), make([]fetched, len(r.Handlers))
	for i, h := range r.Handlers {
		covered := standings[h.Name()].Covered.Within(check.Within)
		wanted[i] = covered.Intersect(bisect.New(r.Client).Held(h.Filter()))
		if check.Sample > 0 && len(wanted[i]) > 0 {
			report.Unsampled = report.Unsampled.Union(covered.Subtract(wanted[i]))
			wanted[i] = sample(wanted[i], check.Sample)
		} else {
			unheld = unheld.Union(covered.Subtract(wanted[i]))
		}
		report.Handlers = append(report.Handlers, Findings{Handler: h.Name(), Mismatched: span.Set{}})
	}
	settle := func(handler int) error {
		defer func() { pending[handler] = fetched{} }()
		return r.settle(ctx, handler, pending[handler], check.Repair, &report.Handlers[handler])
	}
	report.Unchecked, err = r.fetch(ctx, wanted, func(handler int, heights span.Set, rows *events.Rows) error {
		p := &pending[handler]
		p.heights, p.parts, p.rows = append(p.heights, heights), append(p.parts, rows), p.rows+rows.Len()
		if p.rows < compareRows && len(p.parts) < compareParts {
			return nil
		}
		return settle(handler)
	})
	for i := 0; i < len(pending) && err == nil; i++ {
		err = settle(i)
	}
	if len(unheld) > 0 {
		report.Unchecked = bisect.Missed{Heights: report.Unchecked.Heights.Union(unheld), Reason: "no endpoint holds them"}
	}
	return report, err
}

// fetched is one handler's rows that await comparison.
type fetched struct {
	heights []span.Set // of each part
	parts   []*events.Rows
	rows    int
}

func (r Runner) settle(ctx context.Context, handler int, chain fetched, repair bool, into *Findings) error {
	if len(chain.parts) == 0 {
		return nil
	}
	heights := span.NewSet(slices.Concat(chain.heights...)...)
	found, err := compare(ctx, r.DB, r.Handlers[handler].Table(), heights, chain.parts)
	if err != nil {
		return err
	}
	into.Checked, into.Rows = into.Checked+heights.Len(), into.Rows+int64(chain.rows)
	if len(found.heights) == 0 {
		return nil
	}
	into.Mismatched, into.Repaired = into.Mismatched.Union(found.heights), false
	into.MissingRows, into.ExtraRows = into.MissingRows+found.missing, into.ExtraRows+found.extra
	if !repair {
		return nil
	}
	all, err := r.newSpools()
	if err != nil {
		return err
	}
	defer all.close()
	for i, rows := range chain.parts {
		if err := all[handler].Add(chain.heights[i].Intersect(found.heights), rows); err != nil {
			return err
		}
	}
	_, err = r.replace(ctx, all)
	into.Repaired = err == nil
	return err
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
			passed, heights = passed+heights[0].Len(), heights[1:]
		}
		picks = append(picks, span.At(heights[0].From+place-passed))
	}
	return span.NewSet(picks...)
}
