package harness

import (
	"os"
	"testing"
	"time"
)

// Patience bounds every wait. It is long because it only ends tests that have already failed.
const Patience = 2 * time.Minute

// Eventually waits until condition holds.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for delay := 5 * time.Millisecond; !condition(); delay = min(delay*2, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(delay)
	}
}

// Rounds is how often to repeat a trial: quick in `make test`, long in `make soak`.
func Rounds(quick, long int) int {
	if os.Getenv("BASALT_SOAK") != "" {
		return long
	}
	return quick
}
