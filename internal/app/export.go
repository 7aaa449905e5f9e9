package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/export"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/when"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// Export gives job its table and heights, warns of those that are not stored, and runs it. All
// of that sees one snapshot. It needs no node, and changes nothing.
func Export(ctx context.Context, db *pg.DB, name string, asked when.Range, job export.Export) (written export.Written, err error) {
	err = db.Transact(ctx, pg.ReadOnly, func(tx pgx.Tx) error {
		tables, err := Tables(ctx, tx)
		if err != nil {
			return err
		}
		job.Table, err = readable.Find(tables, name)
		if viewed, errViewed := readable.Find(tables, strings.TrimSuffix(name, "_readable")); err != nil && errViewed == nil {
			job.Table, err = viewed, nil
		}
		if err != nil {
			return err
		}
		if job.Table.Time == "" && (asked.HasDate() || job.ByDay) {
			return fmt.Errorf("%s has no times, so it can be cut only by height", name)
		}
		if err := boundExport(ctx, tx, asked, &job); err != nil {
			return err
		}
		written, err = job.Run(ctx, tx)
		return err
	})
	return written, err
}

// boundExport sets the job's heights. A date's reach as far as the nearest row beyond it, since
// any hole before that row may hide rows of the date.
func boundExport(ctx context.Context, tx pgx.Tx, asked when.Range, job *export.Export) error {
	covered, err := coverage.Covered(ctx, tx, job.Table.Handler)
	if err != nil {
		return err
	}
	removed, err := expired.ByHandler(ctx, tx)
	if err != nil {
		return err
	}
	heights := asked.Heights()
	if asked.From.IsDate() {
		before, after, err := job.Table.Around(ctx, tx, asked.From.Start)
		if err != nil {
			return err
		}
		if before.Height > 0 {
			heights.From = before.Height + 1
		} else if after.Height > 0 && covered.Hull().From > 1 {
			job.Warn("the stored rows begin only at " + after.Time.UTC().Format(time.RFC3339))
		}
	}
	if asked.To.IsDate() {
		before, after, err := job.Table.Around(ctx, tx, asked.To.End)
		if err != nil {
			return err
		}
		if after.Height > 0 && before.Height == 0 {
			job.Heights = span.Range{From: 1}
			job.Warn("the stored rows begin only at " + after.Time.UTC().Format(time.RFC3339))
			return nil
		}
		if after.Height > 0 {
			heights.To = after.Height - 1
		} else if before.Height > 0 {
			job.Warn("the stored rows end at " + before.Time.UTC().Format(time.RFC3339) + ", so later ones may be missing")
		}
	}
	job.Heights = span.Range{From: max(1, heights.From), To: cmp.Or(heights.To, span.MaxHeight)}

	// An open end reaches as far as what is stored.
	expected := span.Range{From: cmp.Or(heights.From, covered.Hull().From), To: cmp.Or(heights.To, covered.Hull().To)}
	gone := removed[job.Table.Handler].Within(job.Heights)
	if len(gone) > 0 && asked.From != (when.Bound{}) {
		job.Warn(fmt.Sprintf("heights %v have expired, so their rows are not in the export", gone))
	}
	if holes := span.NewSet(expected).Subtract(covered).Subtract(gone); len(holes) > 0 {
		job.Warn(fmt.Sprintf("heights %v are not indexed, so their rows are missing from the export", holes))
	}
	return nil
}
