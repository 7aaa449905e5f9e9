package sdk

import (
	"context"
	"encoding/hex"
	"net/url"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/jsonscan"
)

// REST is the SDK's services as JSON, which is also called the LCD.
var REST = source.Kind{
	Name:          "rest",
	Cost:          1,
	HeadersAtOnce: 1,
	NewReader:     func(*fleet.Endpoint) source.Reader { return &reader{services: rest{}} },
}

const restBase = "/cosmos/base/tendermint/v1beta1/"

type rest struct{}

func (rest) block(ctx context.Context, batch *source.Batch, height int64) (header cosmos.Header, err error) {
	name := "latest"
	if height != latest {
		name = strconv.FormatInt(height, 10)
	}
	err = fromjson.Send(ctx, batch, fleet.Request{Path: restBase + "blocks/" + name}, func(d *fromjson.Decoder) { header = d.Block() })
	return header, err
}

func (rest) nodeInfo(ctx context.Context, batch *source.Batch) (info nodeInfo, err error) {
	err = fromjson.Send(ctx, batch, fleet.Request{Path: restBase + "node_info"}, func(d *fromjson.Decoder) {
		d.Within("default_node_info", func() { jsonscan.Decode(d.Scanner, &info) })
	})
	return info, err
}

func (rest) search(ctx context.Context, batch *source.Batch, height int64, page, pageSize int) (found []foundTx, err error) {
	// It has the filter and the paging of every SDK version; each ignores the others'.
	query := url.Values{
		"events":            {searchFilter(height)},
		"query":             {searchFilter(height)},
		"page":              {strconv.Itoa(page + 1)},
		"limit":             {strconv.Itoa(pageSize)},
		"pagination.offset": {strconv.Itoa(page * pageSize)},
		"pagination.limit":  {strconv.Itoa(pageSize)},
	}
	err = fromjson.Send(ctx, batch, fleet.Request{Path: "/cosmos/tx/v1beta1/txs", Query: query}, func(d *fromjson.Decoder) {
		found = nil
		var kept [][]cosmos.Event
		d.BeginEvents()
		hasUnknown := false
		for field := range d.Fields() {
			switch string(field) {
			case "tx_responses":
				for range d.Items() {
					tx := jsonTx(d)
					found = append(found, tx)
					kept = append(kept, tx.events.Kept)
					d.Check(checkPageLength(found))
				}
			case "txs", "pagination":
				d.Skip()
			default:
				hasUnknown = d.SkipUnknown() || hasUnknown
			}
		}
		if hasUnknown && len(found) == 0 {
			d.FailShape("the search's list of transactions")
		}
		d.EndEvents(kept...)
	})
	return found, err
}

func jsonTx(d *fromjson.Decoder) (tx foundTx) {
	var hasCode, hasEvents, hasLogs bool
	tx.result = d.NewResult()
	hashed := 0
	for field := range d.Fields() {
		switch string(field) {
		case "height":
			tx.height = d.Int()
		case "txhash":
			tx.hash = d.Hash()
		case "code":
			hasCode = true
			tx.result.Code = d.Code()
		case "codespace", "raw_log":
			d.Detail(string(field), &tx.result, hasCode)
		case "tx":
			if messages := d.Messages(); messages != nil {
				tx.result.Detail.Decoded = messages
			}
		case "data":
			var err error
			tx.result.Data, err = hex.AppendDecode(nil, d.String())
			if err == nil {
				hashed++
			}
		case "gas_wanted":
			hashed++
			tx.result.GasWanted = d.Gas()
		case "gas_used":
			hashed++
			tx.result.GasUsed = d.Gas()
		case "logs":
			for range d.Items() {
				hasLogs = true
				d.Skip()
			}
		case "events":
			hasEvents = true
			d.Events(&tx.events, cosmos.NoTx)
		default:
			d.Skip()
		}
	}
	tx.result.Abridged = hashed < fromjson.HashedFields
	tx.lacksEvents = !hasEvents || hasLogs && tx.events.Count == 0
	return tx
}
