package grpc_test

import (
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	abci "github.com/cometbft/cometbft/abci/types"
	cmtjson "github.com/cometbft/cometbft/libs/json"
	"github.com/cometbft/cometbft/types"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

// recordedBlock is a block of a real Lava node, in CometBFT's own types.
type recordedBlock struct {
	ID      types.BlockID        `json:"block_id"`
	Block   *types.Block         `json:"block"`
	Results []*abci.ExecTxResult `json:"txs_results"`
}

func readBlock(t *testing.T, replies ...[]byte) *recordedBlock {
	var parts [2]recordedBlock
	for i, reply := range replies {
		var envelope struct{ Result json.RawMessage }
		if err := json.Unmarshal(reply, &envelope); err != nil {
			t.Fatal(err)
		}
		if err := cmtjson.Unmarshal(envelope.Result, &parts[i]); err != nil {
			t.Fatal(err)
		}
	}
	parts[0].Results = parts[1].Results
	return &parts[0]
}

// recordedRun is heights 55 to 154.
func recordedRun(t *testing.T) (blocks []*recordedBlock) {
	results := samples.Lines(t, "lava/run/block_results.jsonl.gz")
	for i, block := range samples.Lines(t, "lava/run/block.jsonl.gz") {
		blocks = append(blocks, readBlock(t, block, results[i]))
	}
	return blocks
}

// node answers the SDK's block and transaction services from a real gRPC server.
type node struct {
	blocks  []*recordedBlock
	sdk     string // "0.45" pages by offset, and "0.50" filters by query
	noIndex bool
	apiKey  string // wanted in x-api-key
}

// serve returns the address at which the node listens.
func (n node) serve(t *testing.T, options ...grpc.ServerOption) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(append(options, grpc.ForceServerCodec(rawCodec{}), grpc.UnknownServiceHandler(n.handle))...)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func (n node) handle(_ any, stream grpc.ServerStream) error {
	if n.apiKey != "" && !slices.Contains(metadata.ValueFromIncomingContext(stream.Context(), "x-api-key"), n.apiKey) {
		return status.Error(codes.Unauthenticated, "no such key")
	}
	var request, reply message
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	var err error
	switch method, _ := grpc.MethodFromServerStream(stream); method {
	case "/cosmos.base.tendermint.v1beta1.Service/GetLatestBlock":
		reply, err = n.block(n.blocks[len(n.blocks)-1].Block.Height)
	case "/cosmos.base.tendermint.v1beta1.Service/GetBlockByHeight":
		reply, err = n.block(request.number(1))
	case "/cosmos.tx.v1beta1.Service/GetTxsEvent":
		reply, err = n.search(request)
	default:
		err = status.Error(codes.Unimplemented, "unknown method")
	}
	if err != nil {
		return err
	}
	return stream.SendMsg(&reply)
}

func (n node) at(height int64) (*recordedBlock, error) {
	switch place := height - n.blocks[0].Block.Height; {
	case place < 0:
		return nil, fmt.Errorf("height %d is not available, lowest height is %d", height, n.blocks[0].Block.Height)
	case place >= int64(len(n.blocks)):
		return nil, status.Error(codes.InvalidArgument, "requested block height is bigger then the chain length")
	default:
		return n.blocks[place], nil
	}
}

func (n node) block(height int64) (message, error) {
	b, err := n.at(height)
	if err != nil {
		return nil, err
	}
	id := b.ID.ToProto()
	// Not b.Block.ToProto, which tests side by side could not share.
	data := b.Block.Data.ToProto()
	block := message{}.with(1, b.Block.Header.ToProto()).with(2, &data)
	return message{}.with(1, &id).withBytes(2, block), nil
}

func (n node) search(request message) (reply message, err error) {
	filter, size, first := request.bytes(1), request.number(5), (request.number(4)-1)*request.number(5)
	switch n.sdk {
	case "0.45":
		size, first = request.bytes(2).number(3), request.bytes(2).number(2)
	case "0.50":
		filter = request.bytes(6)
	}
	height, err := strconv.ParseInt(strings.TrimPrefix(string(filter), "tx.height="), 10, 64)
	if err != nil || n.noIndex {
		return nil, status.Error(codes.Internal, map[bool]string{true: "transaction indexing is disabled", false: "query cannot be empty"}[n.noIndex])
	}
	b, err := n.at(height)
	if err != nil {
		return nil, err
	}
	if first > 0 && first >= int64(len(b.Results)) {
		return nil, status.Error(codes.Internal, "page should be within [1, 1] range")
	}
	for i := first; i < min(first+min(size, 100), int64(len(b.Results))); i++ {
		result := b.Results[i]
		tx := message{}.withNumber(1, height).withBytes(2, fmt.Appendf(nil, "%X", b.Block.Txs[i].Hash())).withNumber(4, int64(result.Code)).
			withBytes(5, fmt.Appendf(nil, "%X", result.Data)).withBytes(6, []byte(result.Log)).
			withNumber(9, result.GasWanted).withNumber(10, result.GasUsed)
		for _, event := range result.Events {
			tx = tx.with(13, &event)
		}
		reply = reply.withBytes(2, tx)
	}
	return reply, nil
}

// message is protobuf, as it is sent.
type message []byte

func (m message) withNumber(field protowire.Number, number int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(number))
}

func (m message) withBytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) with(field protowire.Number, value interface{ Marshal() ([]byte, error) }) message {
	encoded, err := value.Marshal()
	if err != nil {
		panic(err)
	}
	return m.withBytes(field, encoded)
}

func (m message) number(field protowire.Number) (number int64) {
	s := protoscan.Of(m)
	s.Within(field, func() { number = s.Int() })
	return number
}

func (m message) bytes(field protowire.Number) (value message) {
	s := protoscan.Of(m)
	s.Within(field, func() { value = s.Bytes() })
	return value
}

type rawCodec struct{}

func (rawCodec) Name() string                  { return "proto" }
func (rawCodec) Marshal(v any) ([]byte, error) { return *v.(*message), nil }
func (rawCodec) Unmarshal(data []byte, v any) error {
	*v.(*message) = slices.Clone(data)
	return nil
}
