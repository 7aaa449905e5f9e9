package sdk

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromproto"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// A gRPC message follows a byte that says whether it is compressed, and four of its length.
const frameHead = 5

var grpcHeader = http.Header{
	"Content-Type": {"application/grpc"},
	"Accept":       {"application/grpc"},
	"Te":           {"trailers"},
}

// invoke makes a unary gRPC call. It does so over the fleet's HTTP/2, not through a gRPC library,
// since those hold each reply whole, and a page of the search can have tens of megabytes of which
// Basalt keeps a fraction.
func invoke(ctx context.Context, batch *source.Batch, method string, request []byte, read func(*fromproto.Decoder)) error {
	return stream(ctx, batch, method, [][]byte{request}, read)
}

// stream sends some requests in one call, and runs read on the reply to each.
func stream(ctx context.Context, batch *source.Batch, method string, requests [][]byte, read func(*fromproto.Decoder)) error {
	call := fleet.Request{Path: method, Header: grpcHeader}
	for _, request := range requests {
		call.Body = binary.BigEndian.AppendUint32(append(call.Body, 0), uint32(len(request)))
		call.Body = append(call.Body, request...)
	}
	err := batch.Send(ctx, call, func(reply *fleet.Reply) error {
		if !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/grpc") {
			return source.BadReplyf("the reply is not gRPC: check that the URL has the node's gRPC port, and any proxy before it")
		}
		for range requests {
			if err := readMessage(ctx, batch, reply, read); err != nil {
				return err
			}
		}
		// The status follows the end of the body.
		if _, err := io.ReadFull(reply.Body, make([]byte, 1)); !errors.Is(err, io.EOF) {
			return cmp.Or(err, error(source.BadReplyf("the gRPC reply has more than one message for a request")))
		}
		return statusOf(reply)
	})
	return explainWrongPort(err)
}

func readMessage(ctx context.Context, batch *source.Batch, reply *fleet.Reply, read func(*fromproto.Decoder)) error {
	var head [frameHead]byte
	_, err := io.ReadFull(reply.Body, head[:])
	switch {
	case errors.Is(err, io.EOF):
		return cmp.Or(statusOf(reply), error(source.BadReplyf("the gRPC reply has no message")))
	case err != nil:
		return err
	case head[0] != 0:
		return source.BadReplyf("the gRPC reply is compressed, which was not asked for")
	}
	message := protoscan.New(reply.Body, int64(binary.BigEndian.Uint32(head[1:])))
	defer message.Release()
	return fromproto.Decode(ctx, batch, message, read)
}

// classes says what a gRPC status means when its message says no more.
var classes = map[string]fleet.Class{
	"3":  fleet.Rejected,    // InvalidArgument
	"4":  fleet.Timeout,     // DeadlineExceeded
	"7":  fleet.Rejected,    // PermissionDenied
	"8":  fleet.RateLimited, // ResourceExhausted
	"12": fleet.Unsupported, // Unimplemented
	"16": fleet.Rejected,    // Unauthenticated
}

// statusOf returns the fault that a reply ended with, or nil. One without a message has its status
// among the headers.
func statusOf(reply *fleet.Reply) error {
	fields := reply.Trailer()
	if reply.Header.Get("Grpc-Status") != "" {
		fields = reply.Header
	}
	status, said := fields.Get("Grpc-Status"), fields.Get("Grpc-Message")
	switch status {
	case "0":
		return nil
	case "":
		return fleet.Faultf(fleet.Cut, "the gRPC reply ended without a status")
	}
	if unescaped, err := url.PathUnescape(said); err == nil {
		said = unescaped
	}
	return source.Classify("grpc status "+status+": "+said, cmp.Or(classes[status], fleet.ServerError))
}

// explainWrongPort adds the likely cause to what Go's HTTP/2 says of a server that speaks HTTP/1.
func explainWrongPort(err error) error {
	var fault *fleet.Fault
	if errors.As(err, &fault) && strings.Contains(fault.Detail, "HTTP/1.1") {
		fault.Detail = "this is no gRPC server: give the port of [grpc] in the node's app.toml, usually 9090"
	}
	return err
}
