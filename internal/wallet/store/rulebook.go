package store

import (
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// rulebook is what stands between some wallets' stored entries and the ledger: the chain's
// stablecoins, and the corrections that are in force. Those about spam are in [isSpam].
type rulebook struct {
	stablecoins []string
	corrections map[subject]*Correction
}

// subject is what a correction is about.
type subject struct {
	wallet string
	kind   CorrectionKind
	scope  Scope
	target string
}

func (r Reader) rulebook(ctx context.Context, chain wallet.Chain, addresses []string) (rulebook, error) {
	var book rulebook
	var inForce []*Correction
	err := r.db.QueryRow(ctx, `
		SELECT ARRAY(SELECT token FROM signals.token_stablecoins WHERE chain = @chain), (
			SELECT json_agg(c ORDER BY id) FROM (
				SELECT `+correctionColumns+` FROM signals.wallet_corrections c
				WHERE wallet = ANY(@wallets) AND chain = @chain AND undone_at IS NULL) c)`,
		args{"chain": chain, "wallets": addresses}).Scan(&book.stablecoins, &inForce)
	book.stablecoins = append(book.stablecoins, chain.Network().Stablecoins...)
	book.corrections = make(map[subject]*Correction, len(inForce))
	for _, c := range inForce {
		book.corrections[subject{c.Wallet, c.Kind, c.Scope, c.Target}] = c
	}
	return book, err
}

// bookable returns the entries that the ledger is to have, corrected. It reuses the slice.
func (b rulebook) bookable(entries []ledger.Entry) []ledger.Entry {
	kept := entries[:0]
	for i := range entries {
		if ignored := b.correct(&entries[i]); !ignored && !entries[i].Spam {
			kept = append(kept, entries[i])
		}
	}
	return kept
}

// correct applies the rules to an entry, and reports whether it is to be ignored.
func (b rulebook) correct(e *ledger.Entry) (ignored bool) {
	e.Stablecoin = slices.Contains(b.stablecoins, e.Token)
	e.Corrected = ledger.Corrected{}
	if len(b.corrections) == 0 {
		return false
	}
	if c := b.corrections[subject{e.Wallet, PriceCorrection, OfAction, e.ID}]; c != nil && !e.Unscaled() {
		e.USD = c.valueOf(e)
		e.Priced = true
	}
	if c := b.costOf(e.Wallet, e.ID, e.Token, e.Kind); c != nil {
		e.Cost = c.valueOf(e)
	}
	for _, about := range []subject{{e.Wallet, NatureCorrection, OfCounterparty, e.Counterparty}, {e.Wallet, NatureCorrection, OfAction, e.ID}} {
		if c := b.corrections[about]; c != nil && e.Kind == wallet.Move && (c.Nature != ledger.Income || e.Inflow()) {
			e.Declared = c.Nature
		}
	}
	return b.corrections[subject{e.Wallet, IgnoreCorrection, OfAction, e.ID}] != nil
}

// costOf returns the correction that gives an entry's lot its cost, or nil.
func (b rulebook) costOf(address, id, token string, kind wallet.Kind) *Correction {
	if kind == ledger.Opening {
		return b.corrections[subject{address, CostCorrection, OfToken, token}]
	}
	return b.corrections[subject{address, CostCorrection, OfAction, id}]
}

// action is the record of an entry, corrected.
func (b rulebook) action(e ledger.Entry) Action {
	ignored := b.correct(&e)
	action := actionOf(&e)
	action.Ignored = ignored
	return action
}
