package overview

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	recentSignals = 10
	// A provider gets balancePatience, and tokenPatience for each token that it may have to look up.
	balancePatience, tokenPatience = 20 * time.Second, 500 * time.Millisecond
)

// WalletReport is what `basalt wallet show` prints.
type WalletReport struct {
	store.Wallet
	Ranges    []Range          `json:"ranges"`
	Positions []store.Position `json:"positions"`
	// Signals are the latest few, newest first.
	Signals  []store.Signal `json:"recent_signals"`
	Balances BalanceCheck   `json:"balances"`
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
func Report(ctx context.Context, tables *store.Store, balances Balancer, key store.Key) (WalletReport, error) {
	report := WalletReport{Ranges: []Range{}, Balances: BalanceCheck{Differences: []Difference{}}}
	var ranges []store.Range
	var spam []string
	err := tables.View(ctx, func(r store.Reader) (err error) {
		report.Wallet, err = r.Wallet(ctx, key)
		if err != nil {
			return err
		}
		ranges, err = r.Ranges(ctx, key)
		if err != nil {
			return err
		}
		report.Positions, err = Positions(ctx, r, key)
		if err != nil {
			return err
		}
		report.Signals, err = r.RecentSignals(ctx, key, recentSignals)
		if err != nil {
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
	differences, err := compare(ctx, balances, key, report.Positions, spam)
	switch {
	case errors.Is(err, provider.ErrUnsupported):
		report.Balances.Error = fmt.Sprintf("none of wallets.providers reads balances on %s", key.Chain)
	case errors.Is(err, context.DeadlineExceeded):
		report.Balances.Error = fmt.Sprintf("no provider gave them within %s", patience)
	case err != nil:
		report.Balances.Error = err.Error()
	case len(differences) > 0:
		report.Balances = BalanceCheck{Compared: true, Differences: differences, Advice: Advise(report.Wallet)}
	default:
		report.Balances.Compared = true
	}
	return report, nil
}

// Advise names the likeliest cause of a difference between a wallet's ledger and its balances.
func Advise(w store.Wallet) string {
	named := fmt.Sprintf("-chain %s %s", w.Chain, w.Wallet)
	switch {
	case w.State != store.Synced:
		return fmt.Sprintf("The wallet is %s, so its history is not complete.", w.State)
	case w.Quality != wallet.Exact.String():
		return "Some blocks were read by a source that cannot see everything. Add a better provider, then run: basalt wallet reindex " + named
	case w.Check.Verdict == store.Differs:
		return "A second fetch did not mend it: the token changes without transfers, or the provider leaves some out. " +
			"To fetch everything again, run: basalt wallet reindex " + named
	case w.Check.Verdict == store.Unchecked && w.FirstBlock != nil && *w.FirstBlock > 1:
		return fmt.Sprintf("History before block %d is not stored. Fetch it with: basalt wallet add -since all %s", *w.FirstBlock, named)
	}
	return "The wallet has moved since its last sync, or its tokens change without transfers. Try: basalt wallet resync " + named
}
