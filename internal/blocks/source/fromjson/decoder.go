// Package fromjson decodes the JSON of RPC and REST replies into a batch, as it streams in.
package fromjson

import (
	"context"
	"errors"
	"io"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/jsonscan"
)

// Decoder reads one reply. Like its Scanner, it stops at the first error, which Err returns.
type Decoder struct {
	*jsonscan.Scanner
	filter   *cosmos.Filter
	arena    *cosmos.Arena
	charge   func(bytes int) error // a negative number is a refund
	encoding source.Encoding       // the endpoint's setting
	version  source.Version        // the node's

	evidence   evidence // of the block being read
	key, value []byte
	data       []byte // of the transaction result being read
}

// New returns a decoder of a reply that keeps no event. Release it when done.
func New(reply io.Reader) *Decoder {
	return &Decoder{
		Scanner:  jsonscan.New(reply),
		filter:   &cosmos.Filter{},
		arena:    &cosmos.Arena{},
		charge:   func(int) error { return nil },
		encoding: source.Auto,
	}
}

// Send makes a request of the batch's node, and runs read on the reply.
func Send(ctx context.Context, batch *source.Batch, req fleet.Request, read func(*Decoder)) error {
	return batch.Send(ctx, req, func(reply *fleet.Reply) error { return Decode(ctx, batch, reply.Body, read) })
}

// Decode runs read on a reply.
func Decode(ctx context.Context, batch *source.Batch, reply io.Reader, read func(*Decoder)) error {
	d := New(reply)
	defer d.Release()
	d.filter = batch.Filter
	d.arena = &batch.Arena
	d.encoding, d.version = batch.Encoding, batch.Version
	d.charge = func(bytes int) error { return batch.Charge(ctx, bytes) }
	d.Grow = d.charge
	if d.Peek() == '<' {
		return source.BadReplyf("the reply is HTML, not JSON: check the URL and any proxy before the node")
	}
	read(d)
	d.End()
	if errors.Is(d.Err(), jsonscan.ErrLimit) {
		return fleet.Faultf(fleet.TooLarge, "%v", d.Err())
	}
	return d.Err()
}

// Failf refuses the reply as a bad one.
func (d *Decoder) Failf(format string, args ...any) { d.Fail(source.BadReplyf(format, args...)) }

// Check refuses the reply if err is not nil.
func (d *Decoder) Check(err error) {
	if err != nil {
		d.Fail(err)
	}
}

// SkipUnknown skips the value of a field that Basalt does not know, and reports whether it was an
// object or an array, and so could hold what a field that is known should have.
func (d *Decoder) SkipUnknown() (nested bool) {
	first := d.Peek()
	d.Skip()
	return first == '{' || first == '['
}

// FailShape refuses a reply that keeps something where Basalt does not look for it.
func (d *Decoder) FailShape(what string) { d.Fail(source.UnknownShape(what)) }

// keep accounts for bytes that the batch is about to keep.
func (d *Decoder) keep(bytes int) { d.Check(d.charge(bytes)) }

// Answers reads the reply to count JSON-RPC calls, and runs read on each result. The reply is an
// array, or one object for a single call or for an error about the whole request.
func (d *Decoder) Answers(count int, read func(*Decoder)) {
	got := 0
	if d.Peek() == '[' {
		for range d.Items() {
			d.answer(read)
			got++
		}
	} else {
		d.answer(read)
		got++
	}
	if got != count {
		d.Failf("%d answers to %d calls", got, count)
	}
}

func (d *Decoder) answer(read func(*Decoder)) {
	answered := false
	for field := range d.Fields() {
		name := string(field)
		switch {
		case d.Null():
		case name == "result":
			answered = true
			read(d)
		case name == "error":
			var said source.WireError
			jsonscan.Decode(d.Scanner, &said)
			d.Fail(source.Classify(said.Text, fleet.ServerError))
		default:
			d.Skip()
		}
	}
	if !answered {
		d.Failf("an answer has neither a result nor an error")
	}
}
