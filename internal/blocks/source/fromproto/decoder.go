// Package fromproto decodes CometBFT's protobuf messages into a batch. Their field numbers are
// the same from Tendermint 0.34 to CometBFT 1.x.
package fromproto

import (
	"context"
	"errors"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// Decoder reads one message. Each of its methods reads the field that the Scanner is at.
// Like the Scanner, it stops at the first error.
type Decoder struct {
	*protoscan.Scanner
	batch          *source.Batch
	charge         func(bytes int) error
	textAttributes bool // the node is known to be of a version whose attributes are text
}

// Decode runs read on a message, and returns the first error that it met.
func Decode(ctx context.Context, batch *source.Batch, message *protoscan.Scanner, read func(*Decoder)) error {
	grown := 0
	defer func() { batch.Refund(grown) }()
	d := &Decoder{Scanner: message, batch: batch, charge: func(bytes int) error { return batch.Charge(ctx, bytes) }}
	binary, known := batch.Version.HasBinaryAttributes()
	d.textAttributes = known && !binary
	d.Grow = func(bytes int) error {
		grown += bytes
		return d.charge(bytes)
	}
	read(d)
	if errors.Is(d.Err(), protoscan.ErrLimit) {
		return fleet.Faultf(fleet.TooLarge, "%v", d.Err())
	}
	return d.Err()
}

// keep accounts for bytes that the batch is about to keep.
func (d *Decoder) keep(bytes int) { d.Fail(d.charge(bytes)) }
