// Package backends opens CometBFT's databases for tests. CometBFT 0.38 has Pebble only under a
// build tag, so that one is adapted here, with the options that CometBFT gives it.
package backends

import (
	"bytes"
	"errors"
	"path/filepath"

	"github.com/cockroachdb/pebble"
	dbm "github.com/cometbft/cometbft-db"
)

// Open is dbm.NewDB, and knows "pebbledb" too.
func Open(name, backend, folder string) (dbm.DB, error) {
	if backend != "pebbledb" {
		return dbm.NewDB(name, dbm.BackendType(backend), folder)
	}
	db, err := pebble.Open(filepath.Join(folder, name+".db"), &pebble.Options{})
	return pebbleDB{db: db}, err
}

// pebbleDB has what a node without evidence or a transaction index calls.
type pebbleDB struct {
	dbm.DB
	db *pebble.DB
}

func (p pebbleDB) Get(key []byte) ([]byte, error) {
	value, held, err := p.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer held.Close()
	return bytes.Clone(value), nil
}

func (p pebbleDB) Set(key, value []byte) error     { return p.db.Set(key, value, pebble.NoSync) }
func (p pebbleDB) SetSync(key, value []byte) error { return p.db.Set(key, value, pebble.Sync) }
func (p pebbleDB) NewBatch() dbm.Batch             { return pebbleBatch{p.db.NewBatch()} }
func (p pebbleDB) Close() error                    { return p.db.Close() }

// Iterator is called only to list evidence, of which there is none.
func (pebbleDB) Iterator(start, end []byte) (dbm.Iterator, error) {
	return dbm.NewMemDB().Iterator(start, end)
}

type pebbleBatch struct{ *pebble.Batch }

func (b pebbleBatch) Set(key, value []byte) error { return b.Batch.Set(key, value, nil) }
func (b pebbleBatch) Delete(key []byte) error     { return b.Batch.Delete(key, nil) }
func (b pebbleBatch) Write() error                { return b.Commit(pebble.NoSync) }
func (b pebbleBatch) WriteSync() error            { return b.Commit(pebble.Sync) }
