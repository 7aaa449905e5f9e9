package kv

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/journal"
	"github.com/syndtr/goleveldb/leveldb/storage"
)

// unflushed is the writes that are in a LevelDB database's journals and in no table yet: a few
// megabytes, however the node stopped. A deleted key has a nil value.
type unflushed map[string][]byte

// Put and Delete implement leveldb.BatchReplay.
func (u unflushed) Put(key, value []byte) { u[string(key)] = append([]byte{}, value...) }
func (u unflushed) Delete(key []byte)     { u[string(key)] = nil }

// readJournals replays those of the named journals whose number is first or higher.
func readJournals(folder string, names []string, first int64) (unflushed, error) {
	// A record is a batch, after its sequence number and its count.
	const recordHead = 12
	var numbers []int64
	for _, name := range names {
		number, err := strconv.ParseInt(strings.TrimSuffix(name, ".log"), 10, 64)
		if err == nil && number >= first {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	writes := unflushed{}
	var (
		whole bytes.Buffer
		batch leveldb.Batch
	)
	for _, number := range numbers {
		name := storage.FileDesc{Type: storage.TypeJournal, Num: number}.String()
		err := eachRecord(filepath.Join(folder, name), func(record io.Reader) error {
			whole.Reset()
			if _, err := whole.ReadFrom(record); err != nil {
				return err
			}
			if whole.Len() < recordHead || batch.Load(whole.Bytes()[recordHead:]) != nil {
				return brokenf("the journal %s holds what is no batch of writes", name)
			}
			return batch.Replay(writes)
		})
		if err != nil {
			return nil, err
		}
	}
	return writes, nil
}

// eachRecord reads a journal or a manifest. As the node does, it passes over a record that is torn
// or fails its checksum, of which read learns by io.ErrUnexpectedEOF. The keys in it are then missing.
func eachRecord(path string, read func(record io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	const strict, checksums = false, true
	records := journal.NewReader(file, nil, strict, checksums)
	for {
		record, err := records.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = read(record)
		}
		if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
	}
}
