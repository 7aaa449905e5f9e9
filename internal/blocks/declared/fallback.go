package declared

import (
	"bytes"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
)

// maxOffered bounds the values that an ambiguous anomaly lists.
const maxOffered = 10

type txPosition struct {
	height int64
	tx     int32
}

// offer is what earlier events of a transaction have for a column with a fallback.
type offer struct {
	values [][]byte // distinct
	used   bool     // by a row, so the next event of the fallback's type starts a new offer
}

// takeOffers notes the values that an event has for later rows of its transaction.
func (d *decoder) takeOffers(event *cosmos.Event, rows *events.Rows) {
	if len(d.types) == len(d.event.Types) {
		return // no column has a fallback
	}
	if at := (txPosition{rows.Height(), event.Tx}); at != d.tx {
		d.tx = at
		clear(d.offers)
	}
	for i, column := range d.event.Columns {
		if column.Fallback.Type != event.Type {
			continue
		}
		for key, value := range event.Attrs() {
			if string(key) == column.Fallback.Key {
				d.offers[i].add(value)
			}
		}
	}
}

func (o *offer) add(value []byte) {
	if o.used {
		*o = offer{}
	}
	known := slices.ContainsFunc(o.values, func(other []byte) bool { return bytes.Equal(other, value) })
	if !known && len(o.values) < maxOffered {
		o.values = append(o.values, value)
	}
}

// fill returns a row's own value or, lacking that, the one on offer. It never picks among
// several, but lists them as rivals.
func (o *offer) fill(own []byte) (value, rivals []byte) {
	if own != nil {
		*o = offer{} // it was about this row
		return own, nil
	}
	o.used = true
	switch len(o.values) {
	case 0:
		return nil, nil
	case 1:
		return o.values[0], nil
	}
	return nil, bytes.Join(o.values, []byte(", "))
}
