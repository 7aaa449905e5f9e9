package kv

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syndtr/goleveldb/leveldb/storage"
)

const (
	mostLevels = 64
	longestKey = 1 << 20
)

// tableFile is one table of a LevelDB database.
type tableFile struct {
	number, size int64
	bounds       string // its smallest key and then its largest, in one allocation
	split, level int32
}

func (t tableFile) smallest() string { return t.bounds[:t.split] }
func (t tableFile) largest() string  { return t.bounds[t.split:] }
func (t tableFile) name() string     { return t.desc().String() }

func (t tableFile) desc() storage.FileDesc {
	return storage.FileDesc{Type: storage.TypeTable, Num: t.number}
}

// place names a table in a level. One that leaves a level never returns to it.
type place struct{ level, number int64 }

// manifest is what a LevelDB database consists of. Its file is a list of edits.
type manifest struct {
	tables       []tableFile
	firstJournal int64          // the lowest whose writes are in no table
	dropped      map[place]bool // but still in tables
}

func readManifest(ctx context.Context, folder string) (*manifest, error) {
	current, err := os.ReadFile(filepath.Join(folder, "CURRENT"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, brokenf("the file CURRENT is missing")
	}
	if err != nil {
		return nil, err
	}
	name := filepath.Base(strings.TrimSpace(string(current)))
	if !strings.HasPrefix(name, "MANIFEST-") {
		return nil, brokenf("the file CURRENT names no manifest")
	}
	m := &manifest{firstJournal: -1, dropped: map[place]bool{}}
	fields := &editReader{Reader: bufio.NewReader(nil)}
	err = eachRecord(filepath.Join(folder, name), func(edit io.Reader) error {
		fields.Reset(edit)
		fields.err = ctx.Err()
		return m.apply(fields)
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, brokenf("the file %s is missing", name)
	case err != nil:
		return nil, err
	case m.firstJournal < 0:
		return nil, brokenf("the file %s is cut short", name)
	}
	m.sweep()
	return m, nil
}

// apply makes one edit, whole or not at all.
func (m *manifest) apply(fields *editReader) error {
	const comparator, journal, nextFile, lastSequence, compactPointer, deletedTable, newTable, previousJournal = 1, 2, 3, 4, 5, 6, 7, 9
	tables := m.tables
	firstJournal := m.firstJournal
	var dropped []place
	for fields.more() {
		switch tag := fields.number(); tag {
		case comparator:
			fields.bytes()
		case journal:
			firstJournal = fields.number()
		case nextFile, lastSequence, previousJournal:
			fields.number()
		case compactPointer:
			fields.number()
			fields.bytes()
		case deletedTable:
			dropped = append(dropped, place{level: fields.number(), number: fields.number()})
		case newTable:
			tables = append(tables, fields.table())
		default:
			fields.fail(brokenf("its manifest has the unknown tag %d", tag))
		}
	}
	if fields.err != nil {
		return fields.err
	}
	m.tables = tables
	m.firstJournal = firstJournal
	for _, table := range dropped {
		m.dropped[table] = true
	}
	// A node that has run for months has dropped many times the tables that it has.
	if len(m.dropped) > len(m.tables)/8 {
		m.sweep()
	}
	return nil
}

func (m *manifest) sweep() {
	m.tables = slices.DeleteFunc(m.tables, func(t tableFile) bool { return m.dropped[place{int64(t.level), t.number}] })
	clear(m.dropped)
}

func (m *manifest) byLevel() (levels [][]tableFile) {
	slices.SortFunc(m.tables, func(a, b tableFile) int {
		return cmp.Or(cmp.Compare(a.level, b.level), cmp.Compare(a.smallest(), b.smallest()), cmp.Compare(a.largest(), b.largest()))
	})
	for rest := m.tables; len(rest) > 0; {
		count := 0
		for count < len(rest) && int(rest[count].level) == len(levels) {
			count++
		}
		levels = append(levels, rest[:count])
		rest = rest[count:]
	}
	return levels
}

// editReader reads the fields of one edit. After an error it returns zero values.
type editReader struct {
	*bufio.Reader
	err    error
	buffer []byte
}

func (r *editReader) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	r.err = cmp.Or(r.err, err)
}

func (r *editReader) more() bool {
	_, err := r.Peek(1)
	if !errors.Is(err, io.EOF) {
		r.fail(err)
	}
	return err == nil && r.err == nil
}

func (r *editReader) number() int64 {
	number, err := binary.ReadUvarint(r)
	r.fail(err)
	if r.err != nil {
		return 0
	}
	return int64(number)
}

// bytes returns a value that is valid until the next call.
func (r *editReader) bytes() []byte {
	size := r.number()
	if size < 0 || size > longestKey {
		r.fail(brokenf("its manifest has a key of %d bytes", size))
		return nil
	}
	r.buffer = slices.Grow(r.buffer[:0], int(size))[:size]
	_, err := io.ReadFull(r, r.buffer)
	r.fail(err)
	return r.buffer
}

func (r *editReader) table() tableFile {
	level := r.number()
	if level < 0 || level >= mostLevels {
		r.fail(brokenf("its manifest has a table in level %d", level))
	}
	file := tableFile{level: int32(level), number: r.number(), size: r.number()}
	smallest, _ := splitStamp(r.bytes())
	file.bounds = string(smallest)
	file.split = int32(len(smallest))
	largest, _ := splitStamp(r.bytes())
	file.bounds += string(largest)
	return file
}
