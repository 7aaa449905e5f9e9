package cosmos

import (
	"context"
	"encoding/hex"
	"net/url"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

const (
	restBlocks = "/cosmos/base/tendermint/v1beta1/blocks/"
	restSearch = "/cosmos/tx/v1beta1/txs"
	fullPage   = 100 // the most transactions that the search returns at once
	smallPage  = 10  // for a page that the node finds too large
)

// viaREST reads each block, then its transactions' events from the search.
func (f *fetch) viaREST(ctx context.Context) error {
	for height := f.batch.heights.From; height <= f.batch.heights.To; height++ {
		if err := f.restBlock(ctx, height); err != nil {
			return err
		}
		if b := f.batch.block(height); b.mayHaveTxs() {
			err := f.search(ctx, b, fullPage)
			if fleet.ClassOf(err) == fleet.TooLarge {
				err = f.search(ctx, b, smallPage)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fetch) restBlock(ctx context.Context, height int64) error {
	return f.send(ctx, fleet.Request{Path: restBlocks + strconv.FormatInt(height, 10)}, func(d *decoder) {
		if h := d.block(); (awaited{height: true}).arrive(d, h.height) {
			f.accept(d, h)
		}
	})
}

// searchQuery has the filter and the paging of every SDK version; each ignores the others'.
func searchQuery(height int64, page, size int) url.Values {
	filter, limit := "tx.height="+strconv.FormatInt(height, 10), strconv.Itoa(size)
	return url.Values{
		"events": {filter}, "query": {filter},
		"page": {strconv.Itoa(page + 1)}, "limit": {limit},
		"pagination.offset": {strconv.Itoa(page * size)}, "pagination.limit": {limit},
	}
}

// search finds every transaction of b. The index behind it may lag or have gaps, so the
// block's own list of transactions is the measure.
func (f *fetch) search(ctx context.Context, b *Block, pageSize int) error {
	s := txSearch{block: b, position: make(map[[32]byte]int, len(b.Txs)), lists: make([]eventList, len(b.Txs))}
	for i, tx := range b.Txs {
		s.position[tx.Hash] = i
	}
	for page := 0; page == 0 || s.found < len(b.Txs); page++ {
		before := s.found
		err := f.send(ctx, fleet.Request{Path: restSearch, Query: searchQuery(b.Height, page, pageSize)}, s.readPage)
		if err != nil {
			return err
		}
		if s.found < len(b.Txs) && s.found-before < pageSize {
			return shortResults(b, s.found)
		}
	}
	b.Events = nil
	var count int32
	for _, list := range s.lists {
		b.Events = append(b.Events, shift(list.kept, count)...)
		count += list.count
	}
	return nil
}

type txSearch struct {
	block    *Block
	position map[[32]byte]int // of the transactions not yet found
	lists    []eventList      // by position
	found    int
}

func (s *txSearch) readPage(d *decoder) {
	d.evidence = evidence{verdict: d.encoding}
	var onPage []int
	d.Within("tx_responses", func() {
		for range d.Items() {
			if position, ok := s.readTx(d); ok {
				onPage = append(onPage, position)
			}
		}
	})
	for _, position := range onPage {
		d.plain(s.lists[position].kept)
	}
	s.found += len(onPage)
}

func (s *txSearch) readTx(d *decoder) (position int, ok bool) {
	var (
		height    int64
		tx        Tx
		list      eventList
		hasEvents bool
	)
	for field := range d.Fields() {
		switch string(field) {
		case "height":
			height = d.Int()
		case "txhash":
			hash, _ := hex.AppendDecode(nil, d.String()) // a malformed one matches no transaction
			copy(tx.Hash[:], hash)
		case "code":
			tx.Code = d.code()
		case "events":
			hasEvents = true
			d.events(&list, NoTx)
		default:
			d.Skip()
		}
	}
	position, ok = s.position[tx.Hash]
	switch {
	case height != s.block.Height:
		d.failf("the search for height %d gave a transaction of height %d", s.block.Height, height)
	case !ok:
		d.failf("the search for height %d gave transaction %X, which the block lacks or which came already", height, tx.Hash)
	case !hasEvents:
		d.Fail(fleet.Faultf(fleet.Unusable, "this node's REST replies have no events; use its RPC port"))
	default:
		delete(s.position, tx.Hash)
		for i := range list.kept {
			list.kept[i].Tx = int32(position)
		}
		s.block.Txs[position].Code, s.lists[position] = tx.Code, list
	}
	return position, d.Err() == nil
}
