// Package harness runs the built basalt binary as its users do.
//
//	b := harness.New(t)
//	b.UseDatabase(pgtest.URL(t))
//	b.MustRun("-rpc", node.URL(), "-to", "100")
//
// It imports nothing heavy, so a test package pays only for what it adds.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Root is the checkout's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Binary builds basalt from the checkout, once for all tests, and returns its path.
// With BASALT_RACE set it has the race detector, and a race fails the test whose process met it.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var root = sync.OnceValues(func() (string, error) {
	mod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(filepath.Dir(strings.TrimSpace(string(mod)))), err
})

// Test packages are separate processes. The lock lets the first one link, and the rest find the binary up to date.
var binary = sync.OnceValues(func() (string, error) {
	top, err := root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(top, "bin", "e2e")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", errors.Join(err, lock.Close())
	}
	defer lock.Close()

	path := filepath.Join(dir, "basalt")
	race := fmt.Sprint("-race=", os.Getenv("BASALT_RACE") != "")
	out, err := exec.Command("go", "build", "-C", top, "-buildvcs=false", race, "-o", path, "./cmd/basalt").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("build basalt: %w\n%s", err, out)
	}
	return path, nil
})
