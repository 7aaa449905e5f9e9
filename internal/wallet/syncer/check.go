package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	// checkInterval is how often a wallet in which nothing happens is compared with the chain.
	checkInterval = 6 * time.Hour
	// A round of a check asks for up to roundTokens balances, and waits roundPatience for them.
	roundTokens   = 50
	roundPatience = 2 * time.Minute
	// spareTokens is how many tokens that have not moved a check also asks for, in rotation.
	spareTokens = 10
	// chiefStablecoins is how many of a chain's stablecoins the first check asks for, though they have not moved.
	chiefStablecoins = 3
)

// wantsCheck reports whether the run's next step, once all blocks are read, is a round of the balance check.
func (r *run) wantsCheck() bool {
	return r.CheckDue && !r.checkFailed && r.Started && r.State != store.Blacklisted && r.allRead()
}

func (r *run) tallies(ctx context.Context) (store.Tallies, error) {
	if r.draft != nil {
		return r.draft.Tallies, nil
	}
	return r.store.Tallies(ctx, r.key, &r.Cursor)
}

// check compares some of the wallet's tokens with the chain's balances at the checkpoint. A new
// difference asks for its blocks to be fetched again, after which the token is compared once more.
// No provider's failure fails the sync: it is shown beside the wallet.
func (r *run) check(ctx context.Context) (store.Findings, error) {
	all, err := r.tallies(ctx)
	if err != nil {
		return store.Findings{}, err
	}
	asking, cancel := context.WithTimeout(provider.SharingListings(ctx), roundPatience)
	defer cancel()
	r.discover(asking, all)
	found, more := r.choose(all)
	r.rounds++
	answers, err := r.askChain(asking, all.First, found.Compared)
	if ctx.Err() != nil {
		return store.Findings{}, ctx.Err()
	}
	r.CheckedAt = new(time.Now())
	failure := cmp.Or(err, r.refusal)
	r.noteCheck(failure)
	if err != nil { // It may pass, so the check stays due for the next run.
		r.checkFailed = true
		return store.Findings{}, nil
	}
	for _, t := range found.Compared {
		before := t.Comparison
		answers.judge(t)
		// An earlier release may have stored a token that is now booked as another, and so counted it twice.
		if before.Block < 0 && t.Block >= 0 && !before.Refetching && r.networks.Of(r.key.Chain).Folds(t.Token) {
			t.Refetching = true
		}
		r.news = r.news || t.Forged != before.Forged || t.Gap().Cmp(before.Gap()) != 0 || before.Opened == nil && t.Opening.Sign() > 0
		if t.Refetching {
			from := min(before.Block+1, r.Read.To-r.cfg.ReorgBlocks+1, r.Read.To)
			r.Refetch = span.NewSet(r.Refetch, span.Range{From: max(from, r.Read.From), To: r.Read.To}).Hull()
		}
	}
	found.Rescaled = r.rescale(asking, found.Compared)
	r.CheckDue = more || !r.Refetch.Empty()
	return found, nil
}

// rescale asks again for the decimals of the tokens that have actions without any, since a provider
// may have failed to give them, and returns those that do have some. A failure waits for a later check.
func (r *run) rescale(ctx context.Context, tallies []*store.Tally) (rescaled []wallet.Asset) {
	for _, t := range tallies {
		if !t.LacksDecimals || t.Forged || !r.key.Chain.IsEVM() {
			continue
		}
		if t.Decimals == 0 {
			described, err := r.source.Describe(ctx, r.key.Chain, t.Token)
			if err != nil || described.Decimals == 0 {
				continue
			}
			t.Decimals = described.Decimals
			t.Symbol = cmp.Or(t.Symbol, described.Symbol)
		}
		rescaled = append(rescaled, t.Asset)
	}
	return rescaled
}

func (r *run) noteCheck(failure error) {
	note := ""
	switch {
	case failure == nil:
		r.CheckedBlock = new(r.Read.To)
	case errors.Is(failure, context.DeadlineExceeded):
		note = fmt.Sprintf("no provider gave the balances within %s", roundPatience)
	default:
		note = text.Clip(text.Clean(failure.Error()), reasonLimit)
	}
	r.news = r.news || (note == "") != (r.CheckError == "")
	r.CheckError = note
}

// discover adds the tokens that the wallet holds and has not moved: all, if a provider lists them,
// and otherwise the chain's chief stablecoins. It asks once, at the first check, and is worth no failure of that.
func (r *run) discover(ctx context.Context, all store.Tallies) {
	if r.CheckedBlock != nil || r.searched {
		return
	}
	r.searched = true
	stablecoins := r.networks.Of(r.key.Chain).Stablecoins
	listed, _ := r.source.Balances(ctx, r.key.Chain, r.key.Wallet, stablecoins[:min(len(stablecoins), chiefStablecoins)])
	for _, b := range listed {
		described := b.Symbol != "" || !r.key.Chain.IsEVM()
		if described && all.Tokens[b.Token] == nil && !b.Spam && !wallet.LooksLikeSpam(b.Symbol) {
			all.Tokens[b.Token] = store.NewTally(b.Asset)
			r.discovered = append(r.discovered, b.Asset)
		}
	}
}

// choose picks a round's tokens, and reports whether others need a further round. Those that have
// changed since their last comparison go first, and then those whose comparison is oldest.
func (r *run) choose(all store.Tallies) (found store.Findings, more bool) {
	for _, asset := range r.discovered {
		all.Tokens[asset.Token] = cmp.Or(all.Tokens[asset.Token], store.NewTally(asset))
	}
	var due, spare []*store.Tally
	for _, token := range slices.Sorted(maps.Keys(all.Tokens)) {
		t := all.Tokens[token]
		changed := t.Block < 0 || t.Refetching || t.Held().Cmp(t.Ledger) != 0 || t.Forged && t.Lowest == nil && !t.Incidental
		unopened := !t.Forged && !isOpened(t, all.First)
		switch {
		case t.Excluded:
			if t.Opened != nil || t.Block >= 0 {
				found.Excluded = append(found.Excluded, token)
			}
		case r.compared[token] && !t.Refetching:
		case changed || unopened || token == wallet.Native:
			due = append(due, t)
		case r.rounds == 0:
			spare = append(spare, t)
		}
	}
	slices.SortStableFunc(spare, func(a, b *store.Tally) int { return cmp.Compare(a.Block, b.Block) })
	chosen := slices.Concat(due, spare[:min(len(spare), spareTokens)])
	found.Compared = chosen[:min(len(chosen), roundTokens)]
	for _, t := range found.Compared {
		r.compared[t.Token] = true
	}
	return found, len(due) > roundTokens
}

// askChain asks for the balances at the checkpoint and, where a token needs an opening lot, at the
// block before the history. Its error is one that may pass.
func (r *run) askChain(ctx context.Context, first int64, tallies []*store.Tally) (answers chainAnswers, err error) {
	answers = chainAnswers{first: first, last: r.Read.To}
	var tokens, toOpen []string
	for _, t := range tallies {
		tokens = append(tokens, t.Token)
		if answers.wantsOpening(t) {
			toOpen = append(toOpen, t.Token)
		}
	}
	if r.refusal == nil {
		answers.held, err = r.source.RecentBalances(ctx, r.key.Chain, r.key.Wallet, tokens, r.TokenAccounts, r.Read.To)
	}
	if errors.Is(err, provider.ErrCannotTell) {
		r.refusal = err
	} else if err != nil {
		return answers, err
	}
	if len(toOpen) == 0 {
		return answers, nil
	}
	if first == 0 { // Only the coin can be older than the first block.
		toOpen = nil
	}
	answers.opening, err = r.source.BalancesAt(ctx, r.key.Chain, r.key.Wallet, toOpen, max(first-1, 0))
	if errors.Is(err, provider.ErrCannotTell) {
		return answers, nil
	}
	return answers, err
}
