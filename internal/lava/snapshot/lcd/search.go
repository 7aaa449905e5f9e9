package lcd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/snapshot"
)

// Block is a block's height and header time.
type Block struct {
	Height int64
	Time   time.Time
}

// ErrBeforeFirst means that a time lies before the oldest block that the node holds.
var ErrBeforeFirst = errors.New("the node holds no block that old, so set rest_url to an archive node")

// Nearest finds the block whose time is nearest to at; a tie goes to the
// earlier. It never settles for the first or last block that a node happens to hold.
func (c *Client) Nearest(ctx context.Context, at time.Time) (Block, error) {
	c.searching.Lock()
	defer c.searching.Unlock()
	before, after := c.bracket(at)
	if after.Height == 0 {
		tip, err := c.block(ctx, 0)
		if err != nil {
			return Block{}, err
		}
		if tip.Time.Before(at) {
			return Block{}, fmt.Errorf("%w: its newest block is of %s", snapshot.ErrNotReached, tip.Time.Format(time.DateTime))
		}
		after = tip
	}
	for after.Height-before.Height > 1 {
		height := before.Height + (after.Height-before.Height)/2
		middle, err := c.block(ctx, height)
		switch floor := cosmos.LowestHeight(err); {
		case floor > height:
			before = Block{Height: floor - 1} // of unknown time
		case err != nil:
			return Block{}, err
		case middle.Time.Before(at):
			before = middle
		default:
			after = middle
		}
	}
	switch {
	case after.Time.Equal(at):
		return after, nil
	case before.Time.IsZero():
		return Block{}, snapshot.Lasting(fmt.Errorf("%w (its oldest is %d, of %s)", ErrBeforeFirst, after.Height, after.Time.Format(time.DateOnly)))
	case at.Sub(before.Time) <= after.Time.Sub(at):
		return before, nil
	}
	return after, nil
}

// bracket gives the nearest known blocks on either side of at, or zero for a side with none.
func (c *Client) bracket(at time.Time) (before, after Block) {
	for _, b := range c.blocks {
		if b.Time.Before(at) && b.Height > before.Height {
			before = b
		} else if !b.Time.Before(at) && (after.Height == 0 || b.Height < after.Height) {
			after = b
		}
	}
	return before, after
}

// GenesisTime is the time of block 1, which only an archive node holds.
func (c *Client) GenesisTime(ctx context.Context) (time.Time, error) {
	c.searching.Lock()
	defer c.searching.Unlock()
	first, err := c.block(ctx, 1)
	return first.Time, err
}

// block reads the header at a height, or the latest for 0. The caller holds c.searching.
func (c *Client) block(ctx context.Context, height int64) (found Block, err error) {
	name := "latest"
	if height > 0 {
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
		case h.Height < 1 || h.Time.IsZero() || height > 0 && h.Height != height:
			return fleet.Faultf(fleet.BadReply, "the reply does not hold block %s", name)
		case h.ChainID != c.chainID:
			return fleet.Faultf(fleet.Invalid, "it serves the chain %q, not %q; correct rest_url", h.ChainID, c.chainID)
		default:
			found = Block{h.Height, h.Time.UTC()}
		}
		return nil
	})
	if err == nil {
		c.blocks[found.Height] = found
	}
	return found, err
}
