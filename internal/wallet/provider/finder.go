package provider

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// finderLag is how long a finder is given to index a block. It cannot say how
// far it has got.
const finderLag = time.Minute

// floatSlack is the inverse of the relative error put down to floating point.
var floatSlack = big.NewInt(1e9)

var errReading = errors.New("reading for a provider that only finds transactions")

// pair is the historian made of a finder and the chain's readers.
type pair struct {
	finder Finder
	route  *route
}

func hasReader(m *member) bool { return m.Reader != nil }

func (r *route) pairFinders() error {
	for _, m := range r.members {
		if m.Finder == nil {
			continue
		}
		if !slices.ContainsFunc(r.members, hasReader) {
			return fmt.Errorf("%s only finds transactions, and nothing on %s can read them: add a provider of type evm-rpc (a public node will do), uniblock or etherscan",
				m.endpoint.Name(), r.network.Name)
		}
		m.Historian = pair{m.Finder, r}
	}
	return nil
}

// read asks the readers. Their failure is not the finder's.
func read[T any](ctx context.Context, p pair, attempt func(context.Context, Reader) (T, error)) (T, error) {
	answer, err := ask(ctx, p.route, hasReader, func(ctx context.Context, m *member) (T, error) { return attempt(ctx, m.Reader) })
	if err != nil {
		err = fleet.Abort(fmt.Errorf("%w: %w", errReading, err))
	}
	return answer, err
}

func (p pair) Head(ctx context.Context) (int64, error) {
	return p.BlockAt(ctx, time.Now().Add(-finderLag))
}

func (p pair) BlockAt(ctx context.Context, t time.Time) (int64, error) {
	return read(ctx, p, func(ctx context.Context, r Reader) (int64, error) { return r.BlockAt(ctx, t) })
}

func (p pair) blockTime(ctx context.Context, block int64) (time.Time, error) {
	return read(ctx, p, func(ctx context.Context, r Reader) (time.Time, error) { return r.BlockTime(ctx, block) })
}

func (p pair) History(ctx context.Context, b *Batch) ([]Step, error) {
	leads, err := p.find(ctx, b)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(leads, func(a, b Lead) int { return a.Time.Compare(b.Time) })
	return []Step{func(ctx context.Context) (int64, error) {
		// A group ends between two times, and so between two blocks.
		n := min(wire.Width, len(leads))
		for n < len(leads) && leads[n].Time.Equal(leads[n-1].Time) {
			n++
		}
		txs, err := wire.Map(ctx, leads[:n], func(ctx context.Context, lead Lead) (*wallet.Tx, error) {
			return p.follow(ctx, b.Wallet, lead)
		})
		if err != nil {
			return 0, err
		}
		var through int64
		for _, tx := range txs {
			b.Add(tx)
			through = max(through, tx.Block)
		}
		leads = leads[n:]
		if len(leads) == 0 {
			through = b.Range.To
		}
		return through, nil
	}}, nil
}

// find lists the batch's range, halving it until the list is of bounded length.
func (p pair) find(ctx context.Context, b *Batch) ([]Lead, error) {
	from, err := p.blockTime(ctx, b.Range.From)
	if err != nil {
		return nil, err
	}
	for limit := b.Limit; ; b.Range, _ = b.Range.Halves() {
		to, err := p.blockTime(ctx, b.Range.To)
		if err != nil {
			return nil, err
		}
		if b.Range.Len() == 1 {
			limit = math.MaxInt32
		}
		leads, err := p.finder.Find(ctx, b.Wallet, from, to, limit)
		if err != nil || len(leads) <= limit {
			return leads, err
		}
	}
}

// follow reads a lead's transaction, and takes from the lead only the coin that
// the reader could not see.
func (p pair) follow(ctx context.Context, address string, lead Lead) (*wallet.Tx, error) {
	return read(ctx, p, func(ctx context.Context, r Reader) (*wallet.Tx, error) {
		tx, whole, err := r.Read(ctx, address, lead.Hash)
		if err != nil || whole {
			return tx, err
		}
		received, sent := new(big.Int), new(big.Int)
		for _, change := range tx.Net() {
			switch {
			case change.Token != wallet.Native && change.Token != tx.Network.Wrapped:
			case change.Amount.Sign() > 0:
				received.Add(received, change.Amount)
			default:
				sent.Sub(sent, change.Amount)
			}
		}
		// What came in and went out again cancels in the reader's net.
		in, out := excess(lead.Received, received), excess(lead.Sent, sent)
		tx.Change(tx.Network.Coin(), new(big.Int).Sub(excess(in, out), excess(out, in)))
		return tx, nil
	})
}

// excess returns by how much rough exceeds seen, beyond the error of a float.
func excess(rough, seen *big.Int) *big.Int {
	over := new(big.Int).Sub(rough, seen)
	if over.Cmp(new(big.Int).Quo(rough, floatSlack)) <= 0 {
		return new(big.Int)
	}
	return over
}
