package sdk

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/appquery"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromproto"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// mostSymbols bounds what a node is asked to describe.
const mostSymbols = 10_000

// grpcReader is a reader that can also ask for descriptors.
type grpcReader struct{ *reader }

// Descriptors implements source.DescriptorReader. cosmos.reflection.v1 gives them all in one
// reply, but only where the application has registered it.
func (grpcReader) Descriptors(ctx context.Context, scratch *source.Batch, wanted []string) ([][]byte, error) {
	ask := application(ctx, scratch)
	files, err := appquery.Descriptors(ask)
	if err == nil {
		return files, nil
	}
	// Without this list, each type is asked for once a message has been met that needs it.
	listed, err := appquery.Implementations(ask)
	symbols := slices.Concat(wanted, listed)
	if len(symbols) == 0 {
		return nil, err
	}
	symbols = symbols[:min(len(symbols), mostSymbols)]
	files, err = describe(ctx, scratch, "v1alpha", slices.Clone(symbols))
	if fleet.ClassOf(err) == fleet.Unsupported {
		return describe(ctx, scratch, "v1", symbols)
	}
	return files, err
}

// describe asks gRPC's server reflection for the files of some types. One that the server does
// not know is passed over.
//
// For each symbol a node unpacks every file that it imports, many times over, and a package's
// types share a few files. So the first rounds ask for one type of each package.
func describe(ctx context.Context, scratch *source.Batch, version string, symbols []string) (files [][]byte, err error) {
	const askSymbol, gotFiles, gotFile = 4, 4, 1
	const thriftyRounds = 4
	method := "/grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo"
	described, asked, seen := codec.Definitions{}, map[string]bool{}, map[string]bool{}
	size := 0
	keep := func(d *fromproto.Decoder) {
		file := d.Bytes()
		if seen[string(file)] {
			return
		}
		seen[string(file)] = true
		files = append(files, bytes.Clone(file))
		size += len(file)
		d.Fail(checkReplySize(size))
		d.Fail(described.AddFile(file))
	}
	for round := 0; len(symbols) > 0 && err == nil; round++ {
		var requests [][]byte
		packages := map[string]bool{}
		for _, symbol := range symbols {
			in := symbol[:strings.LastIndexByte(symbol, '.')+1]
			if !packages[in] || round >= thriftyRounds {
				packages[in], asked[symbol] = true, true
				requests = append(requests, appquery.AppendBytes(nil, askSymbol, []byte(symbol)))
			}
		}
		err = stream(ctx, scratch, method, requests, func(d *fromproto.Decoder) {
			d.Within(gotFiles, func() { d.Within(gotFile, func() { keep(d) }) })
		})
		symbols = slices.DeleteFunc(symbols, func(symbol string) bool { return asked[symbol] || described[symbol] != nil })
	}
	return files, err
}

func checkReplySize(size int) error {
	if size > source.MaxDescriptorBytes {
		return fleet.Faultf(fleet.TooLarge, "the reply is larger than the limit of %d MiB", source.MaxDescriptorBytes>>20)
	}
	return nil
}

// application reaches the SDK's query services.
func application(ctx context.Context, scratch *source.Batch) appquery.Ask {
	return func(method string, request []byte) (reply []byte, err error) {
		err = invoke(ctx, scratch, method, request, func(d *fromproto.Decoder) {
			d.Fail(checkReplySize(d.Len()))
			reply = bytes.Clone(d.Bytes())
		})
		return reply, err
	}
}
