package evmrpc

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// sighting is a transaction that involves the wallet.
type sighting struct {
	block     int64
	blockHash string
	hash      string
}

// walk goes up a range in four stages, none of which gets ahead of the one before:
// it searches the logs, searches for the coin, reads what they found, and settles it.
type walk struct {
	*node
	batch    *provider.Batch
	scanFrom int64 // the oldest block that is worth scanning

	// The block that each stage has reached.
	logged, searched, read, done int64

	logWindow, traceWindow window
	// sightQuality is what the search for the coin can vouch for, up to searched.
	sightQuality wallet.Quality
	inLogs       map[string]bool // the transactions that the logs named
	found        []sighting      // not yet read, by block
	readings     []*reading      // not yet settled, by block

	states  map[int64]state
	hasCode *bool // whether the wallet is a contract; nil until asked
}

func (n *node) History(_ context.Context, b *provider.Batch) ([]provider.Step, error) {
	before := b.Range.From - 1
	w := &walk{
		node: n, batch: b, scanFrom: n.api.head.Load() - n.depth + 1,
		logged: before, searched: before, read: before, done: before,
		logWindow: window{firstWindow, &n.logLimit}, traceWindow: window{firstWindow, &n.traceLimit},
		inLogs: map[string]bool{}, states: map[int64]state{},
	}
	return []provider.Step{w.next}, nil
}

func (w *walk) next(ctx context.Context) (int64, error) {
	var err error
	switch w.done {
	case w.logged:
		err = w.searchLogs(ctx)
	case w.searched:
		err = w.searchCoin(ctx)
	case w.read:
		err = w.readFound(ctx)
	default:
		err = w.settle(ctx)
	}
	return w.done, err
}

// sight adds to the transactions that wait to be read.
func (w *walk) sight(found []sighting) {
	w.found = append(w.found, found...)
	slices.SortStableFunc(w.found, func(a, b sighting) int { return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.hash, b.hash)) })
	w.found = slices.CompactFunc(w.found, func(a, b sighting) bool { return a.block == b.block && a.hash == b.hash })
}

// readFound reads the next few transactions, in whole blocks.
func (w *walk) readFound(ctx context.Context) error {
	through := w.searched
	if len(w.found) > wire.Width {
		through = min(through, w.found[wire.Width-1].block)
	}
	n := 0
	for n < len(w.found) && w.found[n].block <= through {
		n++
	}
	if err := w.readAll(ctx, w.found[:n]); err != nil {
		return err
	}
	w.found = w.found[n:]
	w.read = through
	return nil
}

// readAll adds the transactions to the readings.
func (w *walk) readAll(ctx context.Context, found []sighting) error {
	readings, err := wire.Map(ctx, found, func(ctx context.Context, s sighting) (*reading, error) {
		r, err := w.readTraced(ctx, w.batch.Wallet, s.hash)
		switch {
		case err != nil:
			return nil, err
		case r.Block != s.block:
			return nil, evm.Reorganised(s.block)
		case r.HasEvents && !w.inLogs[s.hash]:
			return nil, w.hiddenLogs(s.block)
		}
		return r, nil
	})
	if err != nil {
		return err
	}
	w.readings = append(w.readings, readings...)
	slices.SortStableFunc(w.readings, func(a, b *reading) int { return cmp.Compare(a.Block, b.Block) })
	return nil
}

// settle hands the batch some of the blocks that have been read, after holding them
// against the wallet's past balances where the node has those.
func (w *walk) settle(ctx context.Context) error {
	through, quality, err := w.reconcile(ctx)
	if errors.Is(err, errLacking) {
		through = w.read
		if oldest := w.pastState.oldest(w.api.head.Load()); oldest > w.done {
			through = min(through, oldest) // the blocks after it can be checked
		}
		quality = min(w.sightQuality, wallet.NoInternal)
		if w.allTraced() {
			quality = wallet.Exact
		}
	} else if err != nil {
		return err
	}
	w.handOver(through, quality)
	return nil
}

// allTraced reports whether traces both found the readings and showed their coin.
func (w *walk) allTraced() bool {
	return w.sightQuality == wallet.Exact && !slices.ContainsFunc(w.readings, (*reading).mayHideCoin)
}

// handOver completes the blocks up to through. A page has one quality, so a change ends it instead.
func (w *walk) handOver(through int64, quality wallet.Quality) {
	b := w.batch
	if w.done >= b.Range.From && quality != b.Quality {
		b.Range.To = w.done
		return
	}
	b.Quality = quality
	settled := w.readingsThrough(through)
	for _, r := range settled {
		r.Change(b.Network.Coin(), r.Payout)
		b.Add(r.Tx)
	}
	w.readings = w.readings[len(settled):]
	w.done = through
}

func (w *walk) readingsThrough(block int64) []*reading {
	n := 0
	for n < len(w.readings) && w.readings[n].Block <= block {
		n++
	}
	return w.readings[:n]
}
