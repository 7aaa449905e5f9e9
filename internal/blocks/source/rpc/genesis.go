package rpc

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"regexp"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/jsonscan"
)

// genesis reads the start of a genesis file.
type genesis cosmos.Genesis

// Genesis implements source.GenesisReader. A node gives a large file only in chunks.
func (r *reader) Genesis(ctx context.Context) (cosmos.Genesis, error) {
	var g genesis
	err := r.endpoint.Send(ctx, fleet.Request{Path: "/genesis", Explain: source.Explain}, g.readWhole)
	if err != nil {
		chunk := fleet.Request{Path: "/genesis_chunked", Query: url.Values{"chunk": {"0"}}, Explain: source.Explain}
		err = r.endpoint.Send(ctx, chunk, g.readChunk)
	}
	return cosmos.Genesis(g), err
}

func (g *genesis) readWhole(reply *fleet.Reply) error {
	s := jsonscan.New(inEnvelope(reply.Body))
	defer s.Release()
	s.Within("result", func() { s.Within("genesis", func() { g.read(s) }) })
	return g.check()
}

var chunkData = regexp.MustCompile(`"data"\s*:\s*"((?:[A-Za-z0-9+/]{4})*)`)

// readChunk reads only the start of the first chunk: the wanted fields open the file.
func (g *genesis) readChunk(reply *fleet.Reply) error {
	start, err := io.ReadAll(io.LimitReader(reply.Body, 4<<10))
	if found := chunkData.FindSubmatch(start); err == nil && found != nil {
		s := jsonscan.New(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(found[1])))
		defer s.Release()
		g.read(s)
	}
	return errors.Join(err, g.check())
}

var errReadEnough = errors.New("the rest is not needed")

func (g *genesis) read(s *jsonscan.Scanner) {
	for field := range s.Fields() {
		switch string(field) {
		case "genesis_time":
			_ = g.Time.UnmarshalText(s.String()) // check finds it missing
		case "initial_height":
			g.Height = max(1, s.Int())
		default:
			s.Skip()
		}
		if g.Height > 0 && !g.Time.IsZero() {
			s.Fail(errReadEnough)
		}
	}
}

func (g *genesis) check() error {
	if g.Time.IsZero() {
		return errors.New("the genesis file names no time")
	}
	g.Height = max(1, g.Height)
	return nil
}
