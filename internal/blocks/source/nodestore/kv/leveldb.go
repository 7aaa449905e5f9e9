package kv

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/syndtr/goleveldb/leveldb/cache"
	"github.com/syndtr/goleveldb/leveldb/comparer"
	"github.com/syndtr/goleveldb/leveldb/iterator"
	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/table"
	"github.com/syndtr/goleveldb/leveldb/util"
)

// levelDB is put together from goleveldb's readers of tables and journals. Its own DB would lock
// the folder, not notice a missing table, copy each value, and take several times the memory for
// each table, of which a terabyte has half a million.
type levelDB struct {
	folder  string
	recent  unflushed
	levels  [][]tableFile // from the newest; each but the first is in the order of its keys
	readers *cache.Cache  // of *table.Reader, by number
	blocks  *cache.Cache
	buffers *util.BufferPool
}

var tableOptions = &opt.Options{Comparer: versionOrder{comparer.DefaultComparer}, Strict: opt.StrictAll}

func openLevelDB(ctx context.Context, folder string, journals []string) (backend, error) {
	listed, err := readManifest(ctx, folder)
	if err != nil {
		return nil, err
	}
	for _, file := range listed.tables {
		if err := cmp.Or(ctx.Err(), checkSize(folder, file)); err != nil {
			return nil, err
		}
	}
	recent, err := readJournals(folder, journals, listed.firstJournal)
	if err != nil {
		return nil, err
	}
	return &levelDB{
		folder:  folder,
		recent:  recent,
		levels:  listed.byLevel(),
		readers: cache.NewCache(cache.NewLRU(openTables)),
		blocks:  cache.NewCache(cache.NewLRU(cacheBytes)),
		buffers: util.NewBufferPool(opt.DefaultBlockSize),
	}, nil
}

func checkSize(folder string, file tableFile) error {
	info, err := os.Stat(filepath.Join(folder, file.name()))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return brokenf("the table %s is missing", file.name())
	case err != nil:
		return err
	case info.Size() != file.size:
		return brokenf("the table %s has %d bytes, not %d", file.name(), info.Size(), file.size)
	}
	return nil
}

func (db *levelDB) Close() error {
	return errors.Join(db.readers.Close(), db.blocks.Close())
}

func (db *levelDB) Get(key []byte, use func(value []byte) error) error {
	if value, written := db.recent[string(key)]; written {
		if value == nil {
			return ErrNotFound
		}
		return use(value)
	}
	for level := range db.levels {
		found, err := db.newestIn(level, key)
		if err != nil {
			return err
		}
		if found.entry == nil {
			continue
		}
		defer found.release()
		if found.deleted() {
			return ErrNotFound
		}
		return use(found.entry.Value())
	}
	return ErrNotFound
}

// newestIn returns the latest version of a key in one level, or the zero version.
func (db *levelDB) newestIn(level int, key []byte) (newest version, err error) {
	files := db.levels[level]
	if level > 0 {
		first, _ := slices.BinarySearchFunc(files, key, func(file tableFile, key []byte) int {
			if file.largest() < string(key) {
				return -1
			}
			return 1
		})
		files = files[first:]
	}
	for _, file := range files {
		above := file.smallest() > string(key)
		if above && level > 0 {
			break
		}
		if above || file.largest() < string(key) {
			continue
		}
		found, err := db.find(file, key)
		if err != nil {
			newest.release()
			return version{}, err
		}
		if found.stamp > newest.stamp {
			newest, found = found, newest
		}
		found.release()
	}
	return newest, nil
}

// find returns the latest version of a key in one table, or the zero version.
func (db *levelDB) find(file tableFile, key []byte) (version, error) {
	var err error
	open := db.readers.Get(0, uint64(file.number), func() (int, cache.Value) {
		var reader *table.Reader
		reader, err = db.openTable(file)
		if err != nil {
			return 0, nil
		}
		return 1, reader
	})
	if err != nil {
		return version{}, err
	}
	reader, _ := open.Value().(*table.Reader)
	found := version{table: open, entry: reader.NewIterator(nil, nil)}
	if found.entry.Seek(binary.LittleEndian.AppendUint64(slices.Clip(key), math.MaxUint64)) {
		var at []byte
		at, found.stamp = splitStamp(found.entry.Key())
		if bytes.Equal(at, key) {
			return found, nil
		}
	}
	defer found.release()
	return version{}, found.entry.Error()
}

func (db *levelDB) openTable(file tableFile) (*table.Reader, error) {
	data, err := os.Open(filepath.Join(db.folder, file.name()))
	if err != nil {
		return nil, err
	}
	var reader *table.Reader
	err = checkFooter(data, file)
	if err == nil {
		blocks := &cache.NamespaceGetter{Cache: db.blocks, NS: uint64(file.number)}
		reader, err = table.NewReader(data, file.size, file.desc(), blocks, db.buffers, tableOptions)
	}
	if err != nil {
		data.Close()
	}
	return reader, err
}

// checkFooter checks the one part of a table that has no checksum. It begins with the offsets and
// lengths of two blocks, and goleveldb allocates whatever they say.
func checkFooter(data *os.File, file tableFile) error {
	var footer [48]byte
	if _, err := data.ReadAt(footer[:], file.size-int64(len(footer))); err != nil {
		return err
	}
	rest := footer[:]
	for range 4 {
		number, size := binary.Uvarint(rest)
		if size <= 0 || number > uint64(file.size) {
			return errors.New("the table " + file.name() + " has a bad footer")
		}
		rest = rest[size:]
	}
	return nil
}

// version is one write of a key, which holds its table open.
type version struct {
	stamp uint64
	entry iterator.Iterator
	table *cache.Handle
}

func (v version) deleted() bool { return byte(v.stamp) == 0 }

func (v version) release() {
	if v.entry != nil {
		v.entry.Release()
		v.table.Release()
	}
}

// A key in a table ends with a stamp: the number of the write, and then a byte that is 0 for a deletion.
const stampSize = 8

func splitStamp(stamped []byte) (key []byte, stamp uint64) {
	end := len(stamped) - stampSize
	if end < 0 {
		return nil, 0
	}
	return stamped[:end], binary.LittleEndian.Uint64(stamped[end:])
}

// versionOrder is the order of a table: by key, and then the latest first.
type versionOrder struct{ comparer.Comparer }

func (versionOrder) Compare(a, b []byte) int {
	keyA, stampA := splitStamp(a)
	keyB, stampB := splitStamp(b)
	return cmp.Or(bytes.Compare(keyA, keyB), cmp.Compare(stampB, stampA))
}
