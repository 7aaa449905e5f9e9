package simtest

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/sim"
)

// Pool reads nodes over RPC until the test ends, with short waits. They are named node1, node2
// and so on. It returns once each has answered or failed.
func Pool(t testing.TB, nodes ...*sim.Node) *source.Pool {
	t.Helper()
	opts := source.Options{
		PollInterval: 20 * time.Millisecond,
		Fleet:        fleet.Options{Timeout: 2 * time.Second, Cooldown: 20 * time.Millisecond, MaxCooldown: 100 * time.Millisecond},
	}
	for i, node := range nodes {
		opts.Endpoints = append(opts.Endpoints, source.Endpoint{Kind: rpc.Kind, Spec: fleet.Spec{Name: fmt.Sprint("node", i+1), URL: node.URL()}})
	}
	pool := must[*source.Pool](t)(source.NewPool(opts))
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { pool.Run(ctx) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	if err := source.AwaitEveryNode(t.Context(), pool); err != nil {
		t.Fatal(err)
	}
	return pool
}
