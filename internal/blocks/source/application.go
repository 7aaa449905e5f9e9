package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// MaxDescriptorBytes is the most that is taken from a node or a file. Large chains have 2 MiB.
const MaxDescriptorBytes = 32 << 20

// DescriptorReader is a Reader whose node may describe its protobuf types.
type DescriptorReader interface {
	// Descriptors returns FileDescriptorProtos for all that the node lists. If it can be asked
	// by name, it is asked for the wanted types too.
	Descriptors(ctx context.Context, scratch *Batch, wanted []string) ([][]byte, error)
}

// StakingReader is a Reader whose node can be asked about its staking module.
type StakingReader interface {
	Validators(ctx context.Context, scratch *Batch) ([]cosmos.Validator, error)
}

// ErrNobodyToAsk means that no healthy endpoint is of a kind that can answer.
var ErrNobodyToAsk = errors.New("no endpoint is of a kind that can tell")

// Descriptors returns the FileDescriptorProtos of the first node that has them.
func (p *Pool) Descriptors(ctx context.Context, wanted []string) (files [][]byte, err error) {
	err = askAny(ctx, p, func(ctx context.Context, reader DescriptorReader, scratch *Batch) (err error) {
		files, err = reader.Descriptors(ctx, scratch, wanted)
		return err
	})
	return files, err
}

// Validators returns the staking module's validators, from the first node that lists them.
func (p *Pool) Validators(ctx context.Context) (validators []cosmos.Validator, err error) {
	err = askAny(ctx, p, func(ctx context.Context, reader StakingReader, scratch *Batch) (err error) {
		validators, err = reader.Validators(ctx, scratch)
		return err
	})
	return validators, err
}

// askAny asks the healthy nodes of the chain in turn, those that have come furthest first, since
// one that lags may run an older version. Many withhold the answer, so that is not held against them.
func askAny[R any](ctx context.Context, p *Pool, ask func(context.Context, R, *Batch) error) error {
	nodes := slices.Clone(p.nodes)
	slices.SortStableFunc(nodes, func(a, b *node) int { return int(b.lastStatus().Latest - a.lastStatus().Latest) })
	var failures []error
	for _, n := range nodes {
		reader, able := n.reader.(R)
		if known := n.describe(); !able || !known.Healthy() || known.ChainID != p.ChainID() {
			continue
		}
		scratch := p.newBatch(ctx, n, Request{Heights: span.At(1)})
		scratch.memory.pass = make(chan struct{}, 1) // it waits for no fetch
		err := ask(fleet.Quiet(ctx), reader, scratch)
		scratch.Release()
		if err == nil {
			return nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", n.Name(), err))
	}
	if len(failures) == 0 {
		return ErrNobodyToAsk
	}
	return errors.Join(failures...)
}
