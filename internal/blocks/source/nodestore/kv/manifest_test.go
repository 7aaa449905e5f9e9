package kv

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/syndtr/goleveldb/leveldb/journal"
)

// BenchmarkTheTablesOfATerabyte reports the memory that half a million tables keep.
func BenchmarkTheTablesOfATerabyte(b *testing.B) {
	const tables, journalTag, newTableTag, level = 500_000, 2, 7, 5
	edit := []byte{journalTag, 1}
	for number := range uint64(tables) {
		edit = binary.AppendUvarint(append(edit, newTableTag, level), number)
		edit = binary.AppendUvarint(edit, 2<<20)
		for _, bound := range []string{"P:%d:0stampped", "P:%d:31stampped"} {
			key := fmt.Sprintf(bound, 10_000_000+number)
			edit = append(append(edit, byte(len(key))), key...)
		}
	}
	folder := b.TempDir()
	file, err := os.Create(filepath.Join(folder, "MANIFEST-000001"))
	check(b, err)
	records := journal.NewWriter(file)
	record, err := records.Next()
	check(b, err)
	_, err = record.Write(edit)
	check(b, err)
	check(b, records.Close())
	check(b, file.Close())
	check(b, os.WriteFile(filepath.Join(folder, "CURRENT"), []byte("MANIFEST-000001\n"), 0o600))

	var levels [][]tableFile
	for b.Loop() {
		listed, err := readManifest(b.Context(), folder)
		check(b, err)
		levels = listed.byLevel()
	}
	var with, without runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&with)
	if len(levels[level]) != tables {
		b.Fatalf("%d tables", len(levels[level]))
	}
	clear(levels)
	runtime.GC()
	runtime.ReadMemStats(&without)
	b.ReportMetric(float64(with.HeapAlloc-without.HeapAlloc)/(1<<20), "MiB")
}
