package export

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestFilesThatSyncInTheBackgroundAreWholeOrGone(t *testing.T) {
	folder := t.TempDir()
	out := &output{Export: Export{Format: JSON, Path: folder, ByDay: true}}
	out.Table.Name = "t"
	half := bytes.Repeat([]byte("row\n"), syncBytes/4)
	for day := 1; day <= 2; day++ {
		if err := out.turnTo(time.Date(2025, 1, day, 0, 0, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if _, err := out.buffer.Write(half); err != nil {
				t.Fatal(err)
			}
		}
	}
	out.abandon()

	left, err := os.ReadDir(folder)
	if err != nil || len(left) != 1 {
		t.Fatalf("the folder holds %v, want only the first day's file: %v", left, err)
	}
	got, err := os.ReadFile(filepath.Join(folder, "t_2025-01-01.json"))
	if err != nil || !bytes.Equal(got, bytes.Repeat(half, 2)) {
		t.Fatalf("the first day's file has %d bytes, want the %d that were written: %v", len(got), 2*len(half), err)
	}
}
