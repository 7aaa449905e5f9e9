package rpc

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/appquery"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// query is a call that is never batched, with its parameters in both forms.
type query struct {
	method  string
	forPOST string // a JSON object
	forGET  url.Values
}

func (r *reader) ask(ctx context.Context, batch *source.Batch, q query, read func(*fromjson.Decoder)) error {
	req := fleet.Request{Body: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":0,"method":%q,"params":%s}`, q.method, q.forPOST)}
	if r.byGET.Load() {
		req = fleet.Request{Path: "/" + q.method, Query: q.forGET}
	}
	return batch.Send(ctx, req, func(reply *fleet.Reply) error {
		return fromjson.Decode(ctx, batch, inEnvelope(reply.Body), func(d *fromjson.Decoder) { d.Answers(1, read) })
	})
}

// ValidatorSet implements source.SetReader.
func (r *reader) ValidatorSet(ctx context.Context, batch *source.Batch, height int64, count int) ([]cosmos.Address, error) {
	return source.InPages(count, func(number int) (listed []cosmos.Address, err error) {
		at, page, size := strconv.FormatInt(height, 10), strconv.Itoa(number+1), strconv.Itoa(source.ValidatorsPerPage)
		err = r.ask(ctx, batch, query{
			method:  "validators",
			forPOST: fmt.Sprintf(`{"height":%q,"page":%q,"per_page":%q}`, at, page, size),
			forGET:  url.Values{"height": {at}, "page": {page}, "per_page": {size}},
		}, func(d *fromjson.Decoder) { listed = d.ValidatorSet(height) })
		return listed, err
	})
}

// Descriptors implements source.DescriptorReader.
func (r *reader) Descriptors(ctx context.Context, scratch *source.Batch, _ []string) ([][]byte, error) {
	return appquery.Descriptors(r.application(ctx, scratch))
}

// Validators implements source.StakingReader.
func (r *reader) Validators(ctx context.Context, scratch *source.Batch) ([]cosmos.Validator, error) {
	return appquery.Validators(r.application(ctx, scratch))
}

// application reaches the SDK's query services through abci_query.
func (r *reader) application(ctx context.Context, scratch *source.Batch) appquery.Ask {
	return func(method string, request []byte) (reply []byte, err error) {
		var refusal error
		err = r.ask(ctx, scratch, query{
			method:  "abci_query",
			forPOST: fmt.Sprintf(`{"path":%q,"data":"%X"}`, method, request),
			forGET:  url.Values{"path": {strconv.Quote(method)}, "data": {fmt.Sprintf("0x%X", request)}},
		}, func(d *fromjson.Decoder) {
			d.Within("response", func() { reply, refusal = abciResponse(d) })
		})
		if err != nil {
			return nil, err
		}
		return reply, refusal
	}
}

func abciResponse(d *fromjson.Decoder) (value []byte, refusal error) {
	var (
		code uint32
		log  string
	)
	for field := range d.Fields() {
		switch string(field) {
		case "code":
			code = d.Code()
		case "log":
			log = cosmos.LogText(d.String())
		case "value":
			var err error
			value, err = base64.StdEncoding.AppendDecode(nil, d.String())
			d.Check(err)
		default:
			d.Skip()
		}
	}
	if code != 0 {
		return nil, fleet.Faultf(fleet.Unsupported, "abci_query: %.200s", log)
	}
	return value, nil
}
