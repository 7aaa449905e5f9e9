package events

import (
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// route is who gets the events of one type.
type route struct {
	to     []*reader
	events int // of the type, in the blocks being decoded
}

// reader is one handler at work on some blocks.
type reader struct {
	decode      Decoder
	rows        *Rows
	blockEvents bool
	events      int  // of all its types
	wantsBlock  bool // rows.block lies in rows.Heights
}

// Decode runs handlers over blocks, and returns the rows of each. wanted has the heights that
// each handler wants; one that wants none of heights gets nil.
//
// An event goes only to the handlers of its type, so neither time nor memory grows with the others.
func Decode(handlers []Handler, wanted []span.Set, heights span.Range, blocks []cosmos.Block) []*Rows {
	all := make([]*Rows, len(handlers))
	routes := map[string]*route{}
	var readers []*reader
	for i, h := range handlers {
		own := wanted[i].Within(heights)
		if len(own) == 0 {
			continue
		}
		all[i] = newRows(h, own)
		if whole, ok := h.(BlockHandler); ok {
			decodeBlocks(whole, all[i], blocks)
			continue
		}
		r := &reader{decode: h.NewDecoder(), rows: all[i], blockEvents: h.Filter().BlockEvents}
		readers = append(readers, r)
		for _, kind := range h.Filter().Types {
			if routes[kind] == nil {
				routes[kind] = &route{}
			}
			routes[kind].to = append(routes[kind].to, r)
		}
	}

	eachRouted(blocks, routes, func(_ *cosmos.Block, _ *cosmos.Event, way *route) { way.events++ })
	for _, way := range routes {
		for _, r := range way.to {
			r.events += way.events
		}
	}
	for _, r := range readers {
		r.rows.reserve(r.events)
	}

	eachRouted(blocks, routes, func(block *cosmos.Block, event *cosmos.Event, way *route) {
		for _, r := range way.to {
			r.read(block, event)
		}
	})
	for _, r := range readers {
		// The rows outlive the blocks, and must not hold them in memory.
		r.rows.block, r.rows.event = nil, nil
	}
	return all
}

// eachRouted visits, in order, the events that have a route.
func eachRouted(blocks []cosmos.Block, routes map[string]*route, visit func(*cosmos.Block, *cosmos.Event, *route)) {
	kind := ""
	way := routes[kind]
	for i := range blocks {
		for j := range blocks[i].Events {
			event := &blocks[i].Events[j]
			if event.Type != kind { // events of a type come in runs, which spares most lookups
				kind = event.Type
				way = routes[kind]
			}
			if way != nil {
				visit(&blocks[i], event, way)
			}
		}
	}
}

func (r *reader) read(block *cosmos.Block, event *cosmos.Event) {
	if r.rows.block != block {
		r.rows.block = block
		r.wantsBlock = r.rows.Heights.Contains(block.Height)
	}
	if r.wantsBlock && (r.blockEvents || event.Tx != cosmos.NoTx) {
		r.rows.event = event
		r.decode(event, r.rows)
		r.rows.endRow()
	}
}
