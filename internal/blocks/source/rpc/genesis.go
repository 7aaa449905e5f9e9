package cosmos

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"regexp"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jsonscan"
)

// Genesis is where a chain begins.
type Genesis struct {
	Height int64
	Time   time.Time
}

// Genesis asks the healthy nodes in turn. Genesis files are large and often withheld, so
// nothing should wait on it, and a refusal is not held against a node.
func (c *Client) Genesis(ctx context.Context) (Genesis, error) {
	ctx, err := fleet.Quiet(ctx), fleet.ErrNoEndpoint
	for _, n := range c.nodes {
		if !isIn(n.Endpoint, fleet.Healthy) {
			continue
		}
		// A chain's first block carries the genesis time.
		if info := n.info(); info.Holds.From == 1 && info.EarliestTime.Unix() > 0 {
			return Genesis{1, info.EarliestTime}, nil
		}
		if n.Kind() != KindRPC {
			continue
		}
		var g Genesis
		if err = n.Send(ctx, fleet.Request{Path: "/genesis", Explain: Explain}, g.readWhole); err != nil {
			chunk := fleet.Request{Path: "/genesis_chunked", Query: url.Values{"chunk": {"0"}}, Explain: Explain}
			err = n.Send(ctx, chunk, g.readChunk)
		}
		if err == nil {
			return g, nil
		}
	}
	return Genesis{}, err
}

func (g *Genesis) readWhole(reply *fleet.Reply) error {
	s := jsonscan.New(reply.Body)
	defer s.Release()
	s.Within("result", func() { s.Within("genesis", func() { g.read(s) }) })
	return g.check()
}

var chunkData = regexp.MustCompile(`"data"\s*:\s*"((?:[A-Za-z0-9+/]{4})*)`)

// readChunk reads only the start of the first chunk: the wanted fields open the file.
func (g *Genesis) readChunk(reply *fleet.Reply) error {
	start, err := io.ReadAll(io.LimitReader(reply.Body, 4<<10))
	if found := chunkData.FindSubmatch(start); err == nil && found != nil {
		s := jsonscan.New(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(found[1])))
		defer s.Release()
		g.read(s)
	}
	return errors.Join(err, g.check())
}

var errReadEnough = errors.New("the rest is not needed")

func (g *Genesis) read(s *jsonscan.Scanner) {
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

func (g *Genesis) check() error {
	if g.Time.IsZero() {
		return errors.New("the genesis file names no time")
	}
	g.Height = max(1, g.Height)
	return nil
}
