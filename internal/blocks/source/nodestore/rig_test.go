package nodestore

import (
	"compress/gzip"
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/syndtr/goleveldb/leveldb"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

var everything = cosmos.Filter{AllTypes: true, BlockEvents: true, TxHashes: true}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpack returns a copy of one of the node homes in testdata/homes.
//
// Each was written by the store packages of Tendermint 0.34.24 or CometBFT 0.37.5, 0.38.27 or 1.0.1.
// "0.34", "0.37", "0.38" and "1.x" are one chain after each of those has added three blocks, with
// none, one and two transactions; the third is in two parts. "1.x-v2" and "1.x-v2-pebble" have the
// other key layout, and begin at heights 62 and 8190. Beside data, rpc.json has what the same
// version loads and encodes for the block and block_results of each height. It is kept gzipped,
// and expanded in the copy, where a .gz file would pass for a snapshot's archive.
func unpack(t testing.TB, name string) string {
	kept := filepath.Join("testdata", "homes", name)
	home := t.TempDir()
	check(t, os.CopyFS(filepath.Join(home, "data"), os.DirFS(filepath.Join(kept, "data"))))
	file, err := os.Open(filepath.Join(kept, "rpc.json.gz"))
	check(t, err)
	defer file.Close()
	expanded, err := gzip.NewReader(file)
	check(t, err)
	recorded, err := io.ReadAll(expanded)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(home, "rpc.json"), recorded, 0o600))
	return home
}

// edit changes a goleveldb database of a home.
func edit(t testing.TB, home, name string, change func(db editor)) {
	db, err := leveldb.OpenFile(filepath.Join(home, "data", name), nil)
	check(t, err)
	change(editor{t, db})
	check(t, db.Close())
}

type editor struct {
	t  testing.TB
	db *leveldb.DB
}

func (e editor) get(key string) string {
	value, err := e.db.Get([]byte(key), nil)
	check(e.t, err)
	return string(value)
}

func (e editor) put(key, value string) { check(e.t, e.db.Put([]byte(key), []byte(value), nil)) }
func (e editor) drop(key string)       { check(e.t, e.db.Delete([]byte(key), nil)) }

// start runs a pool of one store, and returns what a process's start would fail with.
func start(t testing.TB, path, chainID string) (*source.Pool, error) {
	pool, err := source.NewPool(source.Options{ChainID: chainID, Endpoints: []source.Endpoint{{Kind: Kind, Spec: fleet.Spec{Path: path}}}})
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		pool.Run(ctx)
		close(stopped)
	}()
	t.Cleanup(func() {
		cancel()
		<-stopped
	})
	return pool, source.AwaitNodes(ctx, pool)
}

func open(t testing.TB, path string) *source.Pool {
	t.Helper()
	pool, err := start(t, path, "")
	check(t, err)
	return pool
}

// fetch asks a pool's one node for a height.
func fetch(t testing.TB, pool *source.Pool, height int64, filter cosmos.Filter) (cosmos.Block, error) {
	batch, err := pool.Fetch(t.Context(), source.Request{Heights: span.At(height), Filter: filter, From: pool.Fleet().Endpoints()[0]})
	if err != nil {
		return cosmos.Block{}, err
	}
	t.Cleanup(batch.Release)
	return batch.Blocks[0], nil
}
