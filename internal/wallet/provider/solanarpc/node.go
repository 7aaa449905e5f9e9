// Package solanarpc reads Solana history from a plain JSON-RPC node, by the
// balances before and after each transaction.
package solanarpc

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/timeline"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// Type returns the provider type "solana-rpc".
func Type() provider.Type {
	return provider.Type{Name: "solana-rpc", Serves: Serves, Connect: func(conn provider.Conn) provider.Source {
		n := NewNode(conn.Client)
		return provider.Source{Quality: wallet.Exact, Historian: n, Balancer: n, Counter: n, ListsAll: true}
	}}
}

// Serves reports whether a chain is Solana.
func Serves(chain wallet.Chain) bool { return chain == wallet.Solana }

// testClusters are the public clusters that are not Solana, by genesis hash.
var testClusters = map[string]string{
	"EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG": "devnet",
	"4uhcVJyU9pJkvQyS88uRDiswHXSCkY3zQawwpjk2NsNY": "testnet",
}

// config is the last parameter of a call. Only finalized slots are read, so
// there are no reorgs.
type config struct {
	Commitment string     `json:"commitment"`
	Encoding   string     `json:"encoding,omitempty"`
	Limit      int        `json:"limit,omitempty"`
	Before     string     `json:"before,omitempty"`
	MinSlot    int64      `json:"minContextSlot,omitempty"`
	MaxVersion *int       `json:"maxSupportedTransactionVersion,omitempty"`
	Slice      *dataSlice `json:"dataSlice,omitempty"`
}

const finalized = "finalized"

// Node is a Solana node.
type Node struct {
	client   wire.Client
	verified atomic.Bool
	timeline timeline.Timeline
}

// NewNode returns the node behind client.
func NewNode(client wire.Client) *Node {
	n := &Node{client: client}
	n.timeline.TimeOf = n.slotTime
	return n
}

func (n *Node) number(ctx context.Context, method string, params ...any) (int64, error) {
	reply, err := wire.Call[wire.Scalar](ctx, n.client, method, params...)
	return wire.Whole(method, reply, err)
}

// Head returns the newest finalized slot.
func (n *Node) Head(ctx context.Context) (int64, error) {
	if !n.verified.Load() {
		genesis, err := wire.Call[string](ctx, n.client, "getGenesisHash")
		if err != nil && fleet.ClassOf(err) != fleet.Unsupported {
			return 0, err
		}
		if cluster := testClusters[genesis]; cluster != "" {
			return 0, fleet.Faultf(fleet.WrongChain, "the node serves %s, not mainnet: correct its url", cluster)
		}
		n.verified.Store(true)
	}
	return n.number(ctx, "getSlot", config{Commitment: finalized})
}

// BlockAt returns a slot that divides the blocks before t from the others.
func (n *Node) BlockAt(ctx context.Context, t time.Time) (int64, error) {
	head, err := n.Head(ctx)
	if err != nil {
		return 0, err
	}
	first, err := n.firstSlot(ctx)
	if err != nil {
		return 0, err
	}
	slot, err := n.timeline.Search(ctx, first, head, t)
	if err == nil && slot == first && first > 0 {
		return 0, pruned(first)
	}
	return slot, err
}

// firstSlot returns where the node's history starts, or 0 if it has it all.
func (n *Node) firstSlot(ctx context.Context) (int64, error) {
	first, err := n.number(ctx, "getFirstAvailableBlock")
	// Gateways that hide the method serve from an archive, and archives start at 0 or 1.
	if fleet.ClassOf(err) == fleet.Unsupported || err == nil && first == 1 {
		return 0, nil
	}
	return first, err
}

func pruned(first int64) error {
	return fleet.Faultf(fleet.Pruned, "the node keeps history only from slot %d: add an archive node or helius, or ask for less history", first)
}

// slotTime returns the time of the first block at or after a slot, which may have been skipped.
func (n *Node) slotTime(ctx context.Context, slot int64) (time.Time, error) {
	slots, err := wire.Call[[]int64](ctx, n.client, "getBlocksWithLimit", slot, 1, config{Commitment: finalized})
	if err != nil {
		return time.Time{}, err
	}
	if len(slots) == 0 {
		return time.Time{}, fleet.Faultf(fleet.Behind, "no block at or after slot %d", slot)
	}
	seconds, err := wire.Call[wire.Scalar](ctx, n.client, "getBlockTime", slots[0])
	if fleet.ClassOf(err) == fleet.NoResults {
		return time.Time{}, nil // the first months' blocks have no time, and are before any that has
	}
	if err != nil {
		return time.Time{}, err
	}
	var c wire.Check
	at := c.Unix("the block time", seconds)
	return at, c.Err()
}
