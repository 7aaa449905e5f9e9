// Package nodestore reads the block store of a stopped CometBFT node, or an unpacked snapshot of
// one. It changes nothing there, and steps aside if the node starts.
package nodestore

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// Kind is a node's own files. They cost no node anything, so they go first for every height that they hold.
var Kind = source.Kind{
	Name:          "store",
	Cost:          1e-9,
	BlockEvents:   true,
	HeadersAtOnce: 20,
	Local:         true,
	NewReader: func(e *fleet.Endpoint) source.Reader {
		return &reader{path: e.Path(), room: make(chan struct{}, min(runtime.GOMAXPROCS(0), mostReads))}
	},
}

// mostReads bounds the reads at once on any machine, since each holds a block's whole results.
// That many are already more than PostgreSQL can keep up with.
const mostReads = 4

var (
	errNotOpen   = refusef("the store is not open")
	errWithdrawn = refusef("its files have changed, as they do when the node starts, so Basalt has let go of them; to read them again, stop the node and restart Basalt")
)

type reader struct {
	path string
	room chan struct{} // holds a token for each read under way
	// withdrawn is set once the files have changed, and stays set: another look at the node's
	// lock might fall just as the node restarts.
	withdrawn atomic.Bool

	mu    sync.RWMutex // held for reading while store is in use
	store *store       // nil unless open
}

// Status implements source.Reader. The first call opens the store.
func (r *reader) Status(ctx context.Context, scratch *source.Batch, _ source.Status) (status source.Status, err error) {
	describe := func(s *store) error {
		status = s.status
		return nil
	}
	err = r.use(describe)
	if errors.Is(err, errNotOpen) {
		err = r.open(ctx, scratch)
		if err == nil {
			err = r.use(describe)
		}
	}
	if errors.Is(err, errWithdrawn) {
		r.Close() // or the tables that the node deletes would go on filling its disk
	}
	return status, err
}

func (r *reader) open(ctx context.Context, scratch *source.Batch) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.store != nil {
		return nil
	}
	opened, err := openStore(ctx, scratch, r.path)
	if err != nil {
		return err
	}
	if opened.changed() {
		opened.close()
		return refusef("the files in %s are changing; wait until the snapshot is unpacked, or the node has stopped", opened.folder)
	}
	r.store = opened
	return nil
}

// use runs work on the store, unless that has changed. Its tables never do, so what work has read
// is sound even if the node has started meanwhile, but a failure may then be the node's doing.
func (r *reader) use(work func(*store) error) error {
	if r.withdrawn.Load() {
		return errWithdrawn
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.store == nil {
		return errNotOpen
	}
	if !r.store.changed() {
		err := work(r.store)
		if err == nil || !r.store.changed() {
			return err
		}
	}
	r.withdrawn.Store(true)
	return errWithdrawn
}

// Read implements source.Reader.
func (r *reader) Read(ctx context.Context, batch *source.Batch) error {
	return batch.Work(ctx, r.room, func(ctx context.Context) (int64, error) {
		job := &reading{batch: batch}
		err := r.use(func(s *store) error { return job.from(ctx, s) })
		return job.bytes, err
	})
}

// Genesis implements source.GenesisReader. A chain's first block carries the genesis time.
func (r *reader) Genesis(context.Context) (genesis cosmos.Genesis, err error) {
	err = r.use(func(s *store) error {
		if s.status.Earliest != s.state.InitialHeight || s.status.EarliestTime.IsZero() {
			return fleet.Faultf(fleet.Pruned, "the store lacks the chain's first block")
		}
		genesis = cosmos.Genesis{Height: s.status.Earliest, Time: s.status.EarliestTime}
		return nil
	})
	return genesis, err
}

// Close implements io.Closer. It waits for the reads under way.
func (r *reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.store != nil {
		r.store.close()
		r.store = nil
	}
	return nil
}
