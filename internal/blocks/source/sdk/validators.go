package sdk

import (
	"context"
	"net/url"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/appquery"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromproto"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/jsonscan"
)

// ValidatorSet implements source.SetReader.
func (r *reader) ValidatorSet(ctx context.Context, batch *source.Batch, height int64, count int) ([]cosmos.Address, error) {
	return source.InPages(count, func(page int) ([]cosmos.Address, error) { return r.validatorPage(ctx, batch, height, page) })
}

func (grpc) validatorPage(ctx context.Context, batch *source.Batch, height int64, page int) (set []cosmos.Address, err error) {
	const heightField, pagination, offset, limit = 1, 2, 2, 3
	const validator, address = 2, 1
	paging := appquery.AppendNumber(appquery.AppendNumber(nil, offset, page*source.ValidatorsPerPage), limit, source.ValidatorsPerPage)
	request := appquery.AppendBytes(appquery.AppendNumber(nil, heightField, int(height)), pagination, paging)
	err = invoke(ctx, batch, grpcBase+"GetValidatorSetByHeight", request, func(d *fromproto.Decoder) {
		set = nil
		d.Within(validator, func() {
			d.Within(address, func() { set = append(set, d.Address()) })
			d.Fail(source.CheckValidators(len(set)))
		})
	})
	return set, err
}

func (rest) validatorPage(ctx context.Context, batch *source.Batch, height int64, page int) (set []cosmos.Address, err error) {
	request := fleet.Request{Path: restBase + "validatorsets/" + strconv.FormatInt(height, 10), Query: url.Values{
		"pagination.offset": {strconv.Itoa(page * source.ValidatorsPerPage)},
		"pagination.limit":  {strconv.Itoa(source.ValidatorsPerPage)},
	}}
	err = fromjson.Send(ctx, batch, request, func(d *fromjson.Decoder) { set = d.ValidatorSet(height) })
	return set, err
}

// Validators implements source.StakingReader.
func (grpc) Validators(ctx context.Context, scratch *source.Batch) ([]cosmos.Validator, error) {
	return appquery.Validators(application(ctx, scratch))
}

// Validators implements source.StakingReader.
func (rest) Validators(ctx context.Context, scratch *source.Batch) (validators []cosmos.Validator, err error) {
	query := url.Values{"pagination.limit": {strconv.Itoa(appquery.StakedPerPage)}}
	for range appquery.StakedPages {
		var next string
		err := fromjson.Send(ctx, scratch, fleet.Request{Path: "/cosmos/staking/v1beta1/validators", Query: query}, func(d *fromjson.Decoder) {
			for field := range d.Fields() {
				switch string(field) {
				case "validators":
					for range d.Items() {
						validators = append(validators, jsonValidator(d))
						d.Check(source.CheckValidators(len(validators)))
					}
				case "pagination":
					d.Within("next_key", func() { next = string(d.String()) })
				default:
					d.Skip()
				}
			}
		})
		if err != nil || next == "" {
			return validators, err
		}
		query.Set("pagination.key", next)
	}
	return validators, nil
}

func jsonValidator(d *fromjson.Decoder) cosmos.Validator {
	var listed struct {
		Operator string `json:"operator_address"`
		Key      struct {
			Type string `json:"@type"`
			Key  []byte `json:"key"`
		} `json:"consensus_pubkey"`
		Description struct {
			Moniker string `json:"moniker"`
		} `json:"description"`
	}
	jsonscan.Decode(d.Scanner, &listed)
	return cosmos.Validator{Address: cosmos.AddressOfKey(listed.Key.Type, listed.Key.Key), Operator: listed.Operator, Moniker: listed.Description.Moniker}
}
