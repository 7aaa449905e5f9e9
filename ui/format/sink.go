package format

import (
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// SinkContents says what a sink gets: "all tables, wallets".
func SinkContents(s monitor.Sink) string {
	parts := slices.Clone(s.Tables)
	if slices.Equal(parts, []string{"all"}) {
		parts[0] = "all tables"
	}
	if s.Wallets {
		parts = append(parts, "wallets")
	}
	return strings.Join(parts, ", ")
}

// SinkBacklog says what waits for a sink: "1,200 heights, 3 messages".
func SinkBacklog(s monitor.Sink) string {
	var parts []string
	if s.LagHeights > 0 {
		parts = append(parts, Count(s.LagHeights, "height"))
	}
	switch {
	case s.WalletMessages >= monitor.MaxWalletMessages:
		parts = append(parts, Int(s.WalletMessages)+"+ messages")
	case s.WalletMessages > 0:
		parts = append(parts, Count(s.WalletMessages, "message"))
	case len(parts) == 0:
		return "nothing"
	}
	return strings.Join(parts, ", ")
}
