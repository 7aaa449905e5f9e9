package live

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// DeadList is the dead letters of every source as one list. The monitor has
// one, and `basalt dead` makes its own to work without a running indexer.
type DeadList struct {
	views views

	mu      sync.Mutex
	sources []DeadSource
}

// NewDeadList merges the sources. The caller must Close it.
func NewDeadList(sources ...DeadSource) *DeadList {
	l := &DeadList{sources: sources}
	l.views.sources = l.all
	return l
}

// Set replaces the sources.
func (l *DeadList) Set(sources ...DeadSource) {
	defer l.views.forget()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sources = sources
}

// Close ends any read under way.
func (l *DeadList) Close() { l.views.close() }

func (l *DeadList) all() []DeadSource {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sources
}

// Counts adds up the sources' counts.
func (l *DeadList) Counts(ctx context.Context) (monitor.DeadCounts, error) {
	var sum monitor.DeadCounts
	for _, source := range l.all() {
		c, err := source.Counts(ctx)
		if err != nil {
			return monitor.DeadCounts{}, err
		}
		sum.Retrying += c.Retrying
		sum.Permanent += c.Permanent
		sum.Dismissed += c.Dismissed
	}
	return sum, nil
}

// Page gives one page of the selection. A limit of 0 asks for the totals alone.
func (l *DeadList) Page(ctx context.Context, q monitor.DeadQuery) (monitor.DeadPage, error) {
	if err := checkPage(q.Offset, q.Limit); err != nil {
		return monitor.DeadPage{}, err
	}
	v, err := l.views.get(ctx, q)
	if err != nil {
		return monitor.DeadPage{}, err
	}
	page := v.page(q.Offset, q.Limit)
	if len(page.Rows) == 0 {
		return page, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	for _, source := range l.all() {
		if err := source.Replies(ctx, page.Rows); err != nil {
			return monitor.DeadPage{}, fmt.Errorf("read what the endpoints said: %w", err)
		}
	}
	return page, nil
}

// LetterChange is DeadSource.Retry or DeadSource.Dismiss.
type LetterChange func(DeadSource, context.Context, []monitor.DeadRef) (int64, error)

// Change acts on the chosen letters as they are now, and counts those that it changed.
func (l *DeadList) Change(ctx context.Context, chosen monitor.DeadSelection, change LetterChange) (changed int64, err error) {
	if !chosen.Chosen() {
		return 0, monitor.ErrNoneChosen
	}
	defer l.views.forget()
	for _, source := range l.all() {
		refs, err := selected(ctx, source, chosen)
		if err != nil {
			return changed, err
		}
		for batch := range slices.Chunk(refs, 10_000) {
			n, err := change(source, ctx, batch)
			changed += n
			if err != nil {
				return changed, err
			}
		}
	}
	return changed, nil
}

// selected names the letters to act on. Only a filter needs the source's list to be read.
func selected(ctx context.Context, source DeadSource, s monitor.DeadSelection) (refs []monitor.DeadRef, err error) {
	if len(s.Rows) > 0 {
		return s.Rows, nil
	}
	selects, err := newSelector(s)
	if err != nil {
		return nil, err
	}
	err = fold(ctx, source, selects, func(r run) { refs = append(refs, r.row().DeadRef) })
	return refs, err
}
