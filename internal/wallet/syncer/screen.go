package syncer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// screenPatience is how long a page waits to hear whether its new tokens are forged.
const screenPatience = 15 * time.Second

// screen judges the unpriced tokens that are new in the last page before it is stored, so that a
// forged transfer makes no signal, not even for a moment. What it cannot judge is left to the check.
func (r *run) screen(ctx context.Context, reading store.Reading, above int64) (found store.Findings, err error) {
	arrived := map[string]bool{}
	for i := range reading.Entries {
		e := &reading.Entries[i]
		if e.Block > above && e.Token != wallet.Native && !e.Spam && !e.USD.Known() {
			arrived[e.Token] = true
		}
	}
	if len(arrived) == 0 || !r.key.Chain.IsEVM() || !r.allRead() {
		return found, nil
	}
	all, err := r.store.Preview(ctx, r.key, &r.Cursor, touching(reading, arrived))
	if err != nil {
		return found, err
	}
	var suspects []*store.Tally
	for _, token := range slices.Sorted(maps.Keys(arrived)) {
		if t := all.Tokens[token]; t != nil && t.Lowest != nil && len(suspects) < roundTokens {
			suspects = append(suspects, t)
		}
	}
	if len(suspects) == 0 {
		return found, nil
	}
	asking, cancel := context.WithTimeout(ctx, screenPatience)
	defer cancel()
	answers, err := r.askChain(asking, all.First, suspects)
	if err != nil {
		return found, ctx.Err()
	}
	for _, t := range suspects {
		answers.judge(t)
		if t.Forged {
			found.Compared = append(found.Compared, t)
		}
	}
	for i := range reading.Entries {
		e := &reading.Entries[i]
		e.Spam = e.Spam || slices.ContainsFunc(found.Compared, func(t *store.Tally) bool { return t.Token == e.Token })
	}
	return found, nil
}

// touching narrows a reading to the transactions in which some tokens moved, which is all that their tallies depend on.
func touching(reading store.Reading, tokens map[string]bool) store.Reading {
	txs := map[string]bool{}
	for i := range reading.Entries {
		if tokens[reading.Entries[i].Token] {
			txs[reading.Entries[i].TxHash] = true
		}
	}
	reading.Entries = slices.DeleteFunc(slices.Clone(reading.Entries), func(e ledger.Entry) bool { return !txs[e.TxHash] })
	return reading
}
