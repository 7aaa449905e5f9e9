// Package samples gives tests recorded replies. Those under "lava/" are this project's own
// recording and are always there. The others are other people's, and live outside the repository.
package samples

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed testdata/lava
var own embed.FS

// Path returns the path of an outside sample, such as "cosmos/errors/rpc_pruned.json". They are in
// $BASALT_SAMPLES, or in shared/samples beside the checkout. Without that folder the test is
// skipped, so call Path and Read from the test's own goroutine, never from an HTTP handler.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	root := outsideFolder(tb)
	if _, err := os.Stat(root); err != nil {
		tb.Skipf("%s is an outside sample, and there is no folder %s; BASALT_SAMPLES names another", name, root)
	}
	return filepath.Join(root, name)
}

func outsideFolder(tb testing.TB) string {
	if root := os.Getenv("BASALT_SAMPLES"); root != "" {
		return root
	}
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "basalt")); err == nil {
			break
		}
	}
	return filepath.Join(filepath.Dir(dir), "shared", "samples")
}

// Read returns the bytes of a sample, unpacked if its name ends in ".gz".
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	var data []byte
	var err error
	if strings.HasPrefix(name, "lava/") {
		data, err = own.ReadFile("testdata/" + name)
	} else {
		data, err = os.ReadFile(Path(tb, name))
	}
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
