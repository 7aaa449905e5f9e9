package cosmos

import (
	"context"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jsonscan"
	"github.com/basalt-indexer/basalt/internal/span"
)

const statusTimeout = 10 * time.Second

// status is what a node says of itself.
type status struct {
	chainID, version         string
	earliest, latest         int64
	earliestTime, latestTime time.Time
}

type wireNodeInfo struct {
	Network string `json:"network"`
	Version string `json:"version"`
}

// refresh reads the node's chain and heights.
func (c *Client) refresh(ctx context.Context, n *node) error {
	timed, cancel := context.WithTimeout(fleet.Quiet(fleet.Urgent(ctx)), statusTimeout)
	defer cancel()
	f, began := c.newFetch(n, span.At(1), &Filter{}), time.Now()
	defer f.batch.Release()
	read := f.rpcStatus
	if n.Kind() == KindREST {
		read = f.restStatus
	}
	got, err := read(timed)
	switch {
	case err != nil && ctx.Err() == nil && timed.Err() != nil:
		return fleet.Faultf(fleet.Timeout, "no status within %s", statusTimeout)
	case err != nil:
		return err
	case got.chainID == "" || got.latest < 0 || got.latest > span.MaxHeight:
		return fleet.Faultf(fleet.BadReply, "the status names no chain or no sane height: is this a %s endpoint?", n.Kind())
	}
	got.version = strings.TrimPrefix(got.version, "v")
	n.update(func() {
		if n.advancedAt.After(began) && n.status.latest > got.latest {
			got.latest, got.latestTime = n.status.latest, n.status.latestTime // the websocket was quicker
		}
		n.status = got
	})
	if want := c.ChainID(); want != "" && got.chainID != want {
		return wrongChain(got.chainID, want)
	}
	return nil
}

func (f *fetch) rpcStatus(ctx context.Context) (status, error) {
	var wire struct {
		NodeInfo wireNodeInfo `json:"node_info"`
		SyncInfo struct {
			Earliest     int64     `json:"earliest_block_height,string"`
			EarliestTime time.Time `json:"earliest_block_time"`
			Latest       int64     `json:"latest_block_height,string"`
			LatestTime   time.Time `json:"latest_block_time"`
		} `json:"sync_info"`
	}
	err := f.send(ctx, fleet.Request{Body: []byte(`{"jsonrpc":"2.0","id":0,"method":"status","params":{}}`)}, func(d *decoder) {
		d.answers(1, func(d *decoder) { jsonscan.Decode(d.Scanner, &wire) })
	})
	sync := wire.SyncInfo
	return status{wire.NodeInfo.Network, wire.NodeInfo.Version, sync.Earliest, sync.Latest, sync.EarliestTime, sync.LatestTime}, err
}

// restStatus reads the latest block. The first time it also reads the version and asks for
// block 1, since only that error tells the lowest height.
func (f *fetch) restStatus(ctx context.Context) (status, error) {
	var latest header
	if err := f.send(ctx, fleet.Request{Path: restBlocks + "latest"}, func(d *decoder) { latest = d.block() }); err != nil {
		return status{}, err
	}
	f.node.mu.Lock()
	got := f.node.status
	f.node.mu.Unlock()
	first := got.chainID != latest.chainID
	got.chainID, got.latest, got.latestTime = latest.chainID, latest.height, latest.time
	if !first {
		return got, nil
	}
	// Neither is needed to index: a later error teaches the lowest height just as well.
	var info wireNodeInfo
	_ = f.send(ctx, fleet.Request{Path: "/cosmos/base/tendermint/v1beta1/node_info"}, func(d *decoder) {
		d.Within("default_node_info", func() { jsonscan.Decode(d.Scanner, &info) })
	})
	got.version, got.earliest = info.Version, 1
	if l := lessonOf(f.restBlock(ctx, 1)); l.kind == lowestHeight {
		got.earliest = l.number
	}
	got.earliestTime = f.batch.Blocks[0].Time
	return got, ctx.Err()
}
