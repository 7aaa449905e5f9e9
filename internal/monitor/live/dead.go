package live

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// lettersFresh is how old the list may be before a reader starts a new read.
const lettersFresh = time.Second

// DeadList is the dead letters of every source as one list. The monitor has
// one, and `basalt dead` makes its own to work without a running indexer.
type DeadList struct {
	letters *cache[*letters]

	mu      sync.Mutex
	sources []DeadSource
}

// NewDeadList merges the sources. The caller must Close it.
func NewDeadList(sources ...DeadSource) *DeadList {
	l := &DeadList{sources: sources}
	l.letters = newCache(lettersFresh, l.read)
	return l
}

// Add merges one more source into the list.
func (l *DeadList) Add(source DeadSource) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sources = append(l.sources, source)
	l.letters.forget()
}

// Close ends any read under way.
func (l *DeadList) Close() { l.letters.close() }

func (l *DeadList) all() []DeadSource {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sources
}

func (l *DeadList) read(ctx context.Context) (*letters, error) {
	all := &letters{}
	for _, source := range l.all() {
		rows, err := lettersOf(ctx, source)
		if err != nil {
			return nil, err
		}
		all.lists = append(all.lists, rows)
	}
	return all, nil
}

func lettersOf(ctx context.Context, source DeadSource) ([]monitor.DeadRow, error) {
	rows, err := source.Letters(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the dead letters: %w", err)
	}
	return inOrder(rows), nil
}

// Counts adds up the sources' counts.
func (l *DeadList) Counts(ctx context.Context) (monitor.DeadCounts, error) {
	var sum monitor.DeadCounts
	for _, source := range l.all() {
		c, err := source.Counts(ctx)
		if err != nil {
			return monitor.DeadCounts{}, err
		}
		sum.Retrying, sum.Permanent, sum.Dismissed = sum.Retrying+c.Retrying, sum.Permanent+c.Permanent, sum.Dismissed+c.Dismissed
	}
	return sum, nil
}

// Page gives one page of the selection. A limit of 0 asks for the totals alone.
func (l *DeadList) Page(ctx context.Context, q monitor.DeadQuery) (monitor.DeadPage, error) {
	if err := checkPage(q.Offset, q.Limit); err != nil {
		return monitor.DeadPage{}, err
	}
	all, err := l.letters.get(ctx)
	if err != nil {
		return monitor.DeadPage{}, err
	}
	page, err := all.page(q)
	if err != nil || len(page.Rows) == 0 {
		return page, err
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

// Do carries out monitor.RetryDead or monitor.DismissDead on the letters as they are now.
func (l *DeadList) Do(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	act, verb := DeadSource.Retry, "Retrying"
	if cmd.Op == monitor.DismissDead {
		act, verb = DeadSource.Dismiss, "Dismissed"
	}
	defer l.letters.forget()
	var changed int64
	for _, source := range l.all() {
		refs, err := selected(ctx, source, cmd.Dead)
		if err != nil {
			return monitor.Result{Count: changed}, err
		}
		for batch := range slices.Chunk(refs, 10_000) {
			n, err := act(source, ctx, batch)
			if changed += n; err != nil {
				return monitor.Result{Count: changed}, err
			}
		}
	}
	message := fmt.Sprintf("%s %s dead letters.", verb, monitor.Grouped(changed))
	switch changed {
	case 0:
		message = "No dead letter to change."
	case 1:
		message = verb + " 1 dead letter."
	}
	return monitor.Result{Message: message, Count: changed}, nil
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
	rows, err := lettersOf(ctx, source)
	for _, r := range fold(nil, rows, selects) {
		refs = append(refs, r.row().DeadRef)
	}
	return refs, err
}
