package kv

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/cockroachdb/pebble"
	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/opt"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writer is a database as a node has it open. A nil value deletes.
type writer struct {
	put   func(key, value []byte) error
	close func() error
}

// Both have tiny tables, so that a few thousand writes fill several levels.
func levelDBWriter(t *testing.T, folder string) writer {
	db, err := leveldb.OpenFile(folder, &opt.Options{
		WriteBuffer: 16 << 10, CompactionTableSize: 8 << 10, CompactionTotalSize: 4 << 10, BlockSize: 512, NoSync: true,
	})
	check(t, err)
	return writer{close: db.Close, put: func(key, value []byte) error {
		if value == nil {
			return db.Delete(key, nil)
		}
		return db.Put(key, value, nil)
	}}
}

func pebbleWriter(format pebble.FormatMajorVersion) func(*testing.T, string) writer {
	return func(t *testing.T, folder string) writer {
		db, err := pebble.Open(folder, &pebble.Options{FormatMajorVersion: format, MemTableSize: 128 << 10, Logger: silent{}})
		check(t, err)
		return writer{close: db.Close, put: func(key, value []byte) error {
			if value == nil {
				return db.Delete(key, pebble.NoSync)
			}
			return db.Set(key, value, pebble.NoSync)
		}}
	}
}

const keyCount = 1000

func keyOf(i int) []byte { return fmt.Appendf(nil, "H:%d", i) }

// filled is a closed database, and what its keys hold.
type filled struct {
	files fstest.MapFS
	want  map[string][]byte
}

// fill makes a database of random writes, overwrites and deletions.
func fill(t *testing.T, open func(*testing.T, string) writer) filled {
	made := filled{files: fstest.MapFS{}, want: map[string][]byte{}}
	folder := t.TempDir()
	db := open(t, folder)
	random := rand.NewChaCha8([32]byte{1})
	pick := rand.New(random)
	for range 4 * keyCount {
		key := keyOf(pick.IntN(keyCount))
		var value []byte
		if pick.IntN(5) > 0 {
			value = make([]byte, pick.IntN(200))
			_, _ = random.Read(value)
		}
		check(t, db.put(key, value))
		made.want[string(key)] = value
	}
	check(t, db.close())
	entries, err := os.ReadDir(folder)
	check(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		check(t, err)
		made.files[entry.Name()] = &fstest.MapFile{Data: data}
	}
	return made
}

// filledByBackend lets the tests, which run one at a time, share the cost of filling.
var filledByBackend = map[string]filled{}

// onEachBackend runs a test on its own copy of a filled database of each kind.
func onEachBackend(t *testing.T, test func(t *testing.T, folder string, want map[string][]byte, reopen func() writer)) {
	for name, open := range map[string]func(*testing.T, string) writer{
		"goleveldb":     levelDBWriter,
		"pebble":        pebbleWriter(pebble.FormatDefault), // as nodes have it
		"newest pebble": pebbleWriter(pebble.FormatNewest),
	} {
		t.Run(name, func(t *testing.T) {
			if _, known := filledByBackend[name]; !known {
				filledByBackend[name] = fill(t, open)
			}
			folder := t.TempDir()
			check(t, os.CopyFS(folder, filledByBackend[name].files))
			test(t, folder, maps.Clone(filledByBackend[name].want), func() writer { return open(t, folder) })
		})
	}
}

// compare fails the test on a wrong answer, and returns how many keys gave an error in place of one.
func compare(t *testing.T, db *DB, want map[string][]byte) (failed int) {
	t.Helper()
	for i := range keyCount {
		var got []byte
		err := db.Get(keyOf(i), func(value []byte) error {
			got = append([]byte{}, value...)
			return nil
		})
		value := want[string(keyOf(i))]
		switch {
		case err != nil && !errors.Is(err, ErrNotFound):
			failed++
		case !bytes.Equal(got, value) || (got == nil) != (value == nil):
			t.Fatalf("key %d is %x, want %x", i, got, value)
		}
	}
	return failed
}

func tablesOf(t *testing.T, folder string) []string {
	tables, err := filepath.Glob(filepath.Join(folder, "*.[ls][ds][bt]"))
	if err != nil || len(tables) == 0 {
		t.Fatal("no tables", err)
	}
	return tables
}

func TestEachKeyHasItsLastValue(t *testing.T) {
	onEachBackend(t, func(t *testing.T, folder string, want map[string][]byte, _ func() writer) {
		db, err := Open(t.Context(), folder)
		check(t, err)
		defer db.Close()
		if failed := compare(t, db, want); failed > 0 || db.Changed() {
			t.Errorf("%d keys failed; changed: %v", failed, db.Changed())
		}
	})
}

func TestTheTornWriteOfAKilledNodeIsPassedOver(t *testing.T) {
	onEachBackend(t, func(t *testing.T, folder string, want map[string][]byte, reopen func() writer) {
		node := reopen()
		want["H:1"] = []byte("whole")
		check(t, node.put(keyOf(1), want["H:1"]))
		check(t, node.put(keyOf(2), []byte("torn here")))
		check(t, node.close())
		journals, _ := filepath.Glob(filepath.Join(folder, "*.log"))
		last := journals[len(journals)-1]
		written, err := os.ReadFile(last)
		check(t, err)
		check(t, os.Truncate(last, int64(bytes.Index(written, []byte(" here")))))

		db, err := Open(t.Context(), folder)
		check(t, err)
		defer db.Close()
		if failed := compare(t, db, want); failed > 0 {
			t.Errorf("%d keys failed", failed)
		}
	})
}

func TestMissingAndShortFilesAreRefused(t *testing.T) {
	onEachBackend(t, func(t *testing.T, whole string, _ map[string][]byte, _ func() writer) {
		manifests := func(folder string) []string {
			names, _ := filepath.Glob(filepath.Join(folder, "MANIFEST-*"))
			return names
		}
		tables := func(folder string) []string { return tablesOf(t, folder) }
		halve := func(path string) error {
			info, err := os.Stat(path)
			check(t, err)
			return os.Truncate(path, info.Size()/2)
		}
		for name, fault := range map[string]struct {
			files func(string) []string
			harm  func(string) error
		}{
			"no tables":    {tables, os.Remove},
			"short tables": {tables, halve},
			"no manifest":  {manifests, os.Remove},
		} {
			folder := t.TempDir()
			check(t, os.CopyFS(folder, os.DirFS(whole)))
			for _, path := range fault.files(folder) {
				check(t, fault.harm(path))
			}
			if _, err := Open(t.Context(), folder); !errors.Is(err, ErrBroken) {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestADamagedTableGivesErrorsAndNeverWrongValues(t *testing.T) {
	onEachBackend(t, func(t *testing.T, whole string, want map[string][]byte, _ func() writer) {
		pick := rand.New(rand.NewPCG(1, 2))
		failed := 0
		for round := range 4 {
			folder := t.TempDir()
			check(t, os.CopyFS(folder, os.DirFS(whole)))
			for _, path := range tablesOf(t, folder) {
				table, err := os.ReadFile(path)
				check(t, err)
				at := pick.IntN(len(table))
				if round%2 == 0 {
					at = max(0, len(table)-1-pick.IntN(56)) // the footer
				}
				copy(table[at:], "\xff\xff\xff\xff\xff\x7f")
				check(t, os.WriteFile(path, table, 0o600))
			}
			db, err := Open(t.Context(), folder)
			check(t, err)
			failed += compare(t, db, want)
			check(t, db.Close())
		}
		if failed == 0 {
			t.Error("no damage was noticed")
		}
	})
}

func TestANodeCanOpenItAndThatIsNoticed(t *testing.T) {
	onEachBackend(t, func(t *testing.T, folder string, want map[string][]byte, reopen func() writer) {
		longAgo := time.Unix(1, 0) // a file system's clock is too coarse for this test
		check(t, os.Chtimes(folder, longAgo, longAgo))
		db, err := Open(t.Context(), folder)
		check(t, err)
		defer db.Close()
		check(t, reopen().close())
		if !db.Changed() {
			t.Error("the node's start went unnoticed")
		}
		for _, path := range tablesOf(t, folder) {
			check(t, os.Remove(path))
		}
		if compare(t, db, want) == 0 {
			t.Error("tables that have gone gave no error")
		}
	})
}
