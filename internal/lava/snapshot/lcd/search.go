package lcd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/timeline"
)

// Block is a block's height and header time.
type Block struct {
	Height int64
	Time   time.Time
}

// Nearest finds the block whose time is nearest to at; a tie goes to the earlier. It never settles
// for the oldest or newest block that the node happens to hold: its error is then
// timeline.ErrBeforeOldest or snapshot.ErrNotReached.
func (c *Client) Nearest(ctx context.Context, at time.Time) (Block, error) {
	tip, err := c.header(ctx, latest)
	if err != nil {
		return Block{}, err
	}
	if tip.Time.Before(at) {
		return Block{}, fmt.Errorf("%w: its newest block is of %s", snapshot.ErrNotReached, tip.Time.Format(time.DateTime))
	}
	height, err := c.timeline.Search(ctx, 1, tip.Height, at)
	isOldest := height == 1 || errors.Is(err, timeline.ErrBeforeOldest)
	if err != nil && !isOldest {
		return Block{}, err
	}
	after, err := c.Block(ctx, height)
	switch {
	case err != nil || after.Time.Equal(at):
		return after, err
	case isOldest:
		return Block{}, hopeless.Errorf("%w, so set rest_url to an archive node (its oldest is %d, of %s)",
			timeline.ErrBeforeOldest, after.Height, after.Time.Format(time.DateOnly))
	}
	before, err := c.Block(ctx, height-1)
	if err != nil || at.Sub(before.Time) <= after.Time.Sub(at) {
		return before, err
	}
	return after, nil
}

// Block returns the block at a height.
func (c *Client) Block(ctx context.Context, height int64) (Block, error) {
	at, err := c.timeline.Time(ctx, height)
	return Block{Height: height, Time: at}, err
}

const latest = 0

// header asks the node for the block at a height, or for the latest.
func (c *Client) header(ctx context.Context, height int64) (found Block, err error) {
	name := "latest"
	if height != latest {
		name = strconv.FormatInt(height, 10)
	}
	err = c.Get(ctx, Query{Path: "/cosmos/base/tendermint/v1beta1/blocks/" + name}, func(body []byte) error {
		var reply struct {
			Block struct {
				Header struct {
					ChainID string    `json:"chain_id"`
					Height  int64     `json:"height,string"`
					Time    time.Time `json:"time"`
				} `json:"header"`
			} `json:"block"`
		}
		if err := json.Unmarshal(body, &reply); err != nil {
			return err
		}
		switch h := reply.Block.Header; {
		case h.Height < 1 || h.Time.IsZero() || height != latest && h.Height != height:
			return fleet.Faultf(fleet.BadReply, "the reply does not hold block %s", name)
		case h.ChainID != c.chainID:
			return fleet.Faultf(fleet.Invalid, "it serves the chain %q, not %q; correct rest_url", h.ChainID, c.chainID)
		default:
			found = Block{h.Height, h.Time.UTC()}
		}
		return nil
	})
	return found, err
}
