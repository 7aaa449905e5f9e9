package overview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

const (
	recentSignals = 10
	// A provider gets balancePatience, and tokenPatience for each token that it may have to look up.
	balancePatience, tokenPatience = 20 * time.Second, 500 * time.Millisecond
)

// WalletReport is what `basalt wallet show` prints.
type WalletReport struct {
	signals.Wallet
	Ranges    []Range            `json:"ranges"`
	Positions []signals.Position `json:"positions"`
	// Signals are the latest few, newest first.
	Signals  []signals.Signal `json:"recent_signals"`
	Balances BalanceCheck     `json:"balances"`
}

// Range is a run of blocks that has been read, with the name of its quality.
type Range struct {
	span.Range
	Quality string `json:"quality"`
}

// BalanceCheck is the outcome of a comparison with a provider.
type BalanceCheck struct {
	Compared    bool         `json:"compared"`
	Error       string       `json:"error,omitempty"`
	Differences []Difference `json:"differences"`
	Advice      string       `json:"advice,omitempty"`
}

// Report reads a wallet and, unless balances is nil, compares it with a provider. A provider's
// failure is part of the report, not an error.
func Report(ctx context.Context, store *signals.Store, balances Balancer, key signals.Key) (WalletReport, error) {
	report := WalletReport{Ranges: []Range{}, Balances: BalanceCheck{Differences: []Difference{}}}
	var ranges []signals.Range
	var spam []string
	err := store.Snapshot(ctx, func(r signals.Reader) (err error) {
		if report.Wallet, err = r.Wallet(ctx, key); err != nil {
			return err
		}
		if ranges, err = r.Ranges(ctx, key); err != nil {
			return err
		}
		if report.Positions, err = Positions(ctx, r, key); err != nil {
			return err
		}
		if report.Signals, err = r.RecentSignals(ctx, key, recentSignals); err != nil {
			return err
		}
		spam, err = r.SpamTokens(ctx, key)
		return err
	})
	for _, r := range ranges {
		report.Ranges = append(report.Ranges, Range{r.Range, r.Quality.String()})
	}
	if err != nil || balances == nil {
		return report, err
	}
	patience := balancePatience + time.Duration(len(report.Positions))*tokenPatience
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch differences, err := compare(ctx, balances, key, report.Positions, spam); {
	case errors.Is(err, provider.ErrUnsupported):
		report.Balances.Error = fmt.Sprintf("none of wallets.providers reads balances on %s", key.Chain)
	case errors.Is(err, context.DeadlineExceeded):
		report.Balances.Error = fmt.Sprintf("no provider gave them within %s", patience)
	case err != nil:
		report.Balances.Error = err.Error()
	case len(differences) > 0:
		report.Balances = BalanceCheck{Compared: true, Differences: differences, Advice: advise(report.Wallet, ranges)}
	default:
		report.Balances.Compared = true
	}
	return report, nil
}

// advise names the likeliest cause of a difference.
func advise(w signals.Wallet, ranges []signals.Range) string {
	named := fmt.Sprintf("-chain %s %s", w.Chain, w.Wallet)
	switch {
	case w.State != signals.Synced:
		return fmt.Sprintf("The wallet is %s, so its history is not complete.", w.State)
	case len(ranges) > 0 && ranges[0].From > 1:
		return fmt.Sprintf("History before block %d is not stored. Fetch it with: basalt wallet add -since all %s", ranges[0].From, named)
	case slices.ContainsFunc(ranges, func(r signals.Range) bool { return r.Quality < wallet.Exact }):
		return "Some blocks were read by a source that cannot see everything. Add a better provider, then run: basalt wallet reindex " + named
	}
	return "The wallet has moved since its last sync, or its tokens change without transfers. Try: basalt wallet resync " + named
}
