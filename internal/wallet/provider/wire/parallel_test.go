package wire_test

import (
	"context"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

func TestAPanicOverOneReplyFailsOnlyTheFetch(t *testing.T) {
	replies := [][]string{{"0x1"}, {}}
	_, err := wire.Map(t.Context(), replies, func(_ context.Context, topics []string) (string, error) { return topics[0], nil })
	if err == nil || !strings.Contains(err.Error(), "index out of range") {
		t.Fatalf("got %v, want the panic's cause", err)
	}
}
