package sdk

import (
	"context"
	"encoding/hex"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/appquery"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromproto"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// GRPC is the SDK's services as protobuf. That costs a node a third of what JSON does, and its
// calls are of one height each, so it gets nearly all the work that it can serve.
var GRPC = source.Kind{
	Name:          "grpc",
	Cost:          0.1,
	HeadersAtOnce: 1,
	HTTP2:         true,
	NewReader:     func(*fleet.Endpoint) source.Reader { return grpcReader{&reader{services: grpc{}}} },
}

const grpcBase = "/cosmos.base.tendermint.v1beta1.Service/"

type grpc struct{}

func (grpc) block(ctx context.Context, batch *source.Batch, height int64) (cosmos.Header, error) {
	const heightField = 1
	// Since SDK 0.47 the reply holds the block twice, and the older field is deprecated.
	const blockID, block, sdkBlock = 1, 2, 3
	method, request := "GetLatestBlock", []byte(nil)
	if height != latest {
		method, request = "GetBlockByHeight", appquery.AppendNumber(nil, heightField, int(height))
	}
	header := cosmos.Header{TxCount: cosmos.UnknownCount}
	err := invoke(ctx, batch, grpcBase+method, request, func(d *fromproto.Decoder) {
		for field := range d.Fields() {
			switch {
			case field == blockID:
				header.Hash = d.BlockID()
			case field == block, field == sdkBlock && header.Height == 0:
				d.Block(&header)
			}
		}
	})
	return header, err
}

func (grpc) nodeInfo(ctx context.Context, batch *source.Batch) (info nodeInfo, err error) {
	const defaultNodeInfo, version, other, txIndex = 1, 5, 8, 1
	err = invoke(ctx, batch, grpcBase+"GetNodeInfo", nil, func(d *fromproto.Decoder) {
		d.Within(defaultNodeInfo, func() {
			for field := range d.Fields() {
				switch field {
				case version:
					info.Version = source.Version(d.Bytes())
				case other:
					d.Within(txIndex, func() { info.Other.TxIndex = string(d.Bytes()) })
				}
			}
		})
	})
	return info, err
}

func (grpc) search(ctx context.Context, batch *source.Batch, height int64, page, pageSize int) (found []foundTx, err error) {
	const txResponses = 2
	err = invoke(ctx, batch, "/cosmos.tx.v1beta1.Service/GetTxsEvent", searchRequest(height, page, pageSize), func(d *fromproto.Decoder) {
		found = nil
		d.Within(txResponses, func() {
			found = append(found, protoTx(d))
			d.Fail(checkPageLength(found))
		})
	})
	return found, err
}

// searchRequest has the filter and the paging of every SDK version; each ignores the others'.
func searchRequest(height int64, page, pageSize int) []byte {
	const events, pagination, pageField, limit, query = 1, 2, 4, 5, 6
	const paginationOffset, paginationLimit = 2, 3
	oldPaging := appquery.AppendNumber(nil, paginationOffset, page*pageSize)
	oldPaging = appquery.AppendNumber(oldPaging, paginationLimit, pageSize)

	request := appquery.AppendBytes(nil, events, []byte(searchFilter(height)))
	request = appquery.AppendBytes(request, pagination, oldPaging)
	request = appquery.AppendNumber(request, pageField, page+1)
	request = appquery.AppendNumber(request, limit, pageSize)
	return appquery.AppendBytes(request, query, []byte(searchFilter(height)))
}

// protoTx reads a TxResponse.
func protoTx(d *fromproto.Decoder) (tx foundTx) {
	const height, txHash, code, data, logs, gasWanted, gasUsed, events = 1, 2, 4, 5, 7, 9, 10, 13
	const codespace, rawLog = 3, 6
	hasLogs := false
	tx.result = d.NewResult()
	for field := range d.Fields() {
		switch field {
		case height:
			tx.height = d.Int()
		case txHash:
			hash, _ := hex.AppendDecode(nil, d.Bytes()) // a malformed one matches no transaction
			tx.hash = cosmos.HashFrom(hash)
		case code:
			tx.result.Code = d.Code()
		case data:
			tx.result.Data, _ = hex.AppendDecode(nil, d.Bytes()) // a malformed one fails the results hash
		case gasWanted:
			tx.result.GasWanted = d.Int()
		case gasUsed:
			tx.result.GasUsed = d.Int()
		case codespace:
			d.Codespace(&tx.result)
		case rawLog:
			d.Log(&tx.result)
		case logs:
			hasLogs = true
		case events:
			d.Event(&tx.events, cosmos.NoTx)
		}
	}
	// Protobuf cannot tell an absent list from an empty one, but the logs are made of events.
	tx.lacksEvents = hasLogs && tx.events.Count == 0
	return tx
}
