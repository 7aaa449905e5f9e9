// Package samples gives tests the recorded replies, which live outside the repository.
package samples

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Path returns the path of a sample such as "lava/rpc/status.json". Samples are read from
// $BASALT_SAMPLES, or from shared/samples beside the checkout. Without them the test is skipped.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	if root := os.Getenv("BASALT_SAMPLES"); root != "" {
		return filepath.Join(root, name)
	}
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		root := filepath.Join(dir, "shared", "samples")
		if _, err := os.Stat(root); err == nil {
			return filepath.Join(root, name)
		}
	}
	tb.Skip("no recorded replies: put them in ../shared/samples or set BASALT_SAMPLES")
	return ""
}

// Read returns the bytes of a sample, unpacked if its name ends in ".gz".
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(Path(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	if !strings.HasSuffix(name, ".gz") {
		return data
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(unpacked)
	}
	if err != nil {
		tb.Fatalf("%s: %v", name, err)
	}
	return data
}

// Lines returns the lines of a sample that holds one reply a line.
func Lines(tb testing.TB, name string) [][]byte {
	tb.Helper()
	return bytes.Split(bytes.TrimSpace(Read(tb, name)), []byte("\n"))
}
