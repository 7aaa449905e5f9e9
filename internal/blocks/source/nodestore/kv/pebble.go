package kv

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/vfs"
)

type pebbleDB struct{ *pebble.DB }

func openPebble(folder string) (backend, error) {
	cache := pebble.NewCache(cacheBytes)
	defer cache.Unref()
	db, err := pebble.Open(folder, &pebble.Options{
		ReadOnly:     true,
		FS:           lockless{vfs.Default},
		Cache:        cache,
		MaxOpenFiles: openTables,
		Logger:       silent{},
	})
	if err == nil {
		return pebbleDB{db}, nil
	}
	// It has a line for each table that is wrong.
	first, _, _ := strings.Cut(err.Error(), "\n")
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case strings.Contains(first, "format major version"):
		return nil, fmt.Errorf("it is in a format of Pebble 2 or later, and %w 1", ErrUnknown)
	default:
		return nil, brokenf("%s", first)
	}
}

func (db pebbleDB) Get(key []byte, use func(value []byte) error) error {
	value, held, err := db.DB.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return ErrNotFound
	}
	if err != nil {
		return err
	}
	defer held.Close()
	return use(value)
}

// lockless keeps Pebble from creating and locking LOCK, which it does even to read.
type lockless struct{ vfs.FS }

func (lockless) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// silent keeps Pebble from ending the process when a table has gone. It then returns the error.
type silent struct{}

func (silent) Infof(string, ...any)  {}
func (silent) Fatalf(string, ...any) {}
