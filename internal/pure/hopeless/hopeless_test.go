package hopeless_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

func TestTheMarkSurvivesWrappingAndHidesNothing(t *testing.T) {
	sentinel := hopeless.Errorf("no such file: %w", io.EOF)
	wrapped := fmt.Errorf("read: %w", sentinel)
	if !hopeless.Is(wrapped) || !errors.Is(wrapped, sentinel) || !errors.Is(wrapped, io.EOF) || wrapped.Error() != "read: no such file: EOF" {
		t.Errorf("wrapped: %v", wrapped)
	}
	if hopeless.Is(io.EOF) || hopeless.Is(nil) {
		t.Error("an unmarked error is hopeless")
	}
}
