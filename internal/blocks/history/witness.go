package history

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	askTries   = 3
	askTimeout = 30 * time.Second
	// stragglerWait is how long the other nodes may take once one has answered.
	stragglerWait = 3 * time.Second
	// linkSample is how many blocks in a row show a source whether a chain's parent hashes mean what they do elsewhere.
	linkSample  = 4
	keptAnswers = 128
)

// answer is a node's block at a height. The zero answer means that the node lacks the height.
type answer struct {
	cosmos.Mark
	txs     []cosmos.Hash // if they were asked for
	isFirst bool          // the block is the first of its chain
}

type question struct {
	height     int64
	withTxs    bool
	ofWrappers bool // see cosmos.Filter
}

// answers is what a node has said since its tip last changed. A tip's hash commits to all of it.
type answers struct {
	tip  cosmos.Hash
	said map[question]answer
}

// witness is a node in one hearing. One goroutine at a time may ask it.
type witness struct {
	source.Node
	source  source.Source
	answers *answers
	// trustsTip lets the Tip of its last poll answer for it.
	trustsTip bool
	failed    error // it is not asked again after this
}

// top returns the height at which the node's history is compared.
func (w *witness) top() int64 {
	if w.Tip.Height > 0 {
		return w.Tip.Height
	}
	return w.Holds.To
}

func (w *witness) holds(height int64) bool {
	return w.Holds.From <= height && height <= max(w.Holds.To, w.Tip.Height)
}

// ask returns the node's block at a height. A node that fails has no answer.
func (w *witness) ask(ctx context.Context, q question) answer {
	if w.failed != nil {
		return answer{}
	}
	if known, ok := w.answers.said[q]; ok {
		return known
	}
	var got answer
	switch {
	case w.trustsTip && q == (question{height: w.Tip.Height}):
		got.Mark = w.Tip
	case w.holds(q.height):
		for _, block := range w.fetch(ctx, span.At(q.height), cosmos.Filter{TxHashes: q.withTxs, HashWrappers: q.ofWrappers}) {
			got.Mark = block.Mark()
			for _, tx := range block.Txs {
				got.txs = append(got.txs, tx.Hash)
			}
		}
	case w.holds(q.height+1) && !q.withTxs:
		// It is pruned to just above the height, and its first block names the one before.
		next := w.fetch(ctx, w.Holds.Head(linkSample), cosmos.Filter{})
		if len(next) > 0 && next[0].Parent.Known() {
			return answer{Mark: cosmos.Mark{Height: q.height, Links: cosmos.Links{Hash: next[0].Parent}}, isFirst: q.height == 1}
		}
	}
	got.isFirst = got.Height > 0 && !got.Parent.Known() && (got.Height == 1 || w.Tip.Parent.Known())
	if w.failed == nil && len(w.answers.said) < keptAnswers {
		w.answers.said[q] = got
	}
	return got
}

// fetch returns blocks without their events, or none if the node lacks them or fails.
func (w *witness) fetch(ctx context.Context, heights span.Range, filter cosmos.Filter) []cosmos.Block {
	ctx, cancel := context.WithTimeout(fleet.Quiet(fleet.Urgent(ctx)), askTimeout)
	defer cancel()
	for try := 1; ; try++ {
		batch, err := w.source.Fetch(ctx, source.Request{Heights: heights, Filter: filter, From: w.Endpoint})
		if err == nil {
			defer batch.Release()
			return batch.Blocks
		}
		class := fleet.ClassOf(err)
		if class == fleet.Behind || class == fleet.Pruned {
			return nil
		}
		if class == fleet.RateLimited {
			w.Endpoint.Report(err)
		}
		if try == askTries || !class.CanBeItemsFault() || class == fleet.Timeout {
			w.failed = err
			return nil
		}
	}
}

// askAll runs work for all the witnesses at once. One that hangs holds the others up for moments only.
func askAll(ctx context.Context, all []*witness, work func(ctx context.Context, place int) (heard bool)) error {
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		group    sync.WaitGroup
		hurrying sync.Once
		crashes  = make([]error, len(all))
	)
	for i := range all {
		group.Go(func() {
			crashes[i] = panics.Run(func() error {
				if work(asking, i) {
					hurrying.Do(func() { time.AfterFunc(stragglerWait, cancel) })
				}
				return nil
			})
		})
	}
	group.Wait()
	return errors.Join(append(crashes, ctx.Err())...)
}

func names(all []*witness) string {
	list := make([]string, len(all))
	for i, w := range all {
		list[i] = w.Endpoint.Name()
	}
	return strings.Join(list, ", ")
}
