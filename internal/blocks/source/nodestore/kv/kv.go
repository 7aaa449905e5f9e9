// Package kv looks keys up in one of a stopped node's databases, in LevelDB's format or Pebble's.
// It writes nothing and holds no lock, so the node can start at any time; Changed tells if it has.
package kv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// What one database may hold on to.
const (
	cacheBytes = 4 << 20
	openTables = 64
)

// The reasons for which Open refuses a folder. Its other errors are the file system's, or the context's.
var (
	ErrInUse   = errors.New("another process has it open")
	ErrBroken  = errors.New("it is incomplete or damaged")
	ErrUnknown = errors.New("Basalt reads goleveldb and Pebble")
)

// ErrNotFound is Get's error for a key that has no value.
var ErrNotFound = errors.New("no such key")

type backend interface {
	// Get hands use the value of a key, which is valid until use returns, and returns its error.
	Get(key []byte, use func(value []byte) error) error
	// Close may be called once, when no Get is running.
	Close() error
}

// DB is a database as it was when it was opened. It is safe for concurrent use.
type DB struct {
	backend
	folder string
	opened fs.FileInfo // of the folder
}

// Open opens the database in a folder.
func Open(ctx context.Context, folder string) (*DB, error) {
	opened, err := os.Stat(folder)
	if err != nil {
		return nil, err
	}
	if !opened.IsDir() {
		return nil, fmt.Errorf("it is one file, as BoltDB's are, and %w", ErrUnknown)
	}
	files, err := survey(folder)
	if err != nil {
		return nil, err
	}
	if files.rocksDB {
		return nil, fmt.Errorf("it is RocksDB, and %w", ErrUnknown)
	}
	if err := checkUnlocked(filepath.Join(folder, "LOCK")); err != nil {
		return nil, err
	}
	db := &DB{folder: folder, opened: opened}
	if files.pebble {
		db.backend, err = openPebble(folder)
	} else {
		db.backend, err = openLevelDB(ctx, folder, files.journals)
	}
	if err != nil {
		return nil, err
	}
	return db, nil
}

// Changed reports whether a file has come or gone since Open. Either back end adds one as soon as
// a node opens it, before it deletes any.
func (db *DB) Changed() bool {
	now, err := os.Stat(db.folder)
	return err != nil || !os.SameFile(now, db.opened) || !now.ModTime().Equal(db.opened.ModTime())
}

// contents is what the names in a database's folder tell.
type contents struct {
	rocksDB, pebble bool
	journals        []string
}

// survey reads the names a few at a time, since an archive node has hundreds of thousands.
func survey(folder string) (found contents, err error) {
	dir, err := os.Open(folder)
	if err != nil {
		return found, err
	}
	defer dir.Close()
	for {
		names, err := dir.Readdirnames(1024)
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return found, err
		}
		for _, name := range names {
			switch {
			case name == "IDENTITY":
				found.rocksDB = true
			case strings.HasPrefix(name, "OPTIONS-"), strings.HasSuffix(name, ".sst"):
				found.pebble = true
			case strings.HasSuffix(name, ".log"):
				found.journals = append(found.journals, name)
			}
		}
	}
}

func brokenf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBroken, fmt.Sprintf(format, args...))
}
