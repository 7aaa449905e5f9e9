package correct

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// maxListed is how many choices a refusal names.
const maxListed = 8

// finder finds what a typed correction is about, among one wallet's rows.
type finder struct {
	edit  *store.Edit
	typed monitor.Correction
}

func invalid(format string, values ...any) error {
	return monitor.Classed(monitor.ErrInvalid, fmt.Errorf(format, values...))
}

// aim returns a correction for each of its targets. Earlier holds those of the same command.
func (f finder) aim(ctx context.Context, c store.Correction, earlier []store.Correction) (aimed []store.Correction, err error) {
	switch {
	case f.typed.Counterparty != "":
		return f.atCounterparty(c)
	case c.Kind == store.SpamCorrection:
		return f.atToken(ctx, c)
	case c.Kind == store.CostCorrection && f.typed.Action == "":
		return f.atOpeningLot(ctx, c)
	case f.typed.Action == "":
		return nil, invalid("say which action to correct: by its id, its signal's id or its transaction's hash")
	}
	actions, err := f.actions(ctx)
	if err != nil {
		return nil, err
	}
	if c.Nature == ledger.Income || c.Kind == store.CostCorrection {
		actions = slices.DeleteFunc(actions, func(t store.Target) bool { return !t.Inflow() })
	}
	c.Scope = store.OfAction
	if err := f.check(c, actions, earlier); err != nil {
		return nil, err
	}
	for _, action := range actions {
		c.Target = action.ID
		if c.Kind == store.CostCorrection {
			c.Amount = action.Amount.String()
		}
		aimed = append(aimed, c)
	}
	return aimed, nil
}

// check refuses a correction that could not take effect on its actions.
func (f finder) check(c store.Correction, actions []store.Target, earlier []store.Correction) error {
	if len(actions) == 0 {
		return invalid("the wallet received nothing in %s, and only a receipt is income or has a cost", f.typed.Action)
	}
	first := actions[0]
	declaredOwn := slices.ContainsFunc(earlier, func(e store.Correction) bool { return e.Nature == ledger.OwnTransfer })
	switch {
	case c.USD != nil && len(actions) > 1:
		return invalid("%s has %d actions: give one's id, or its token too: %s", f.typed.Action, len(actions), describe(actions))
	case first.Spam && f.typed.Spam == "" && len(actions) == 1 && c.Kind != store.IgnoreCorrection:
		return invalid("%s is spam, and so is not booked: set spam to no as well", describe(actions))
	case c.Kind == store.NatureCorrection && first.Kind == wallet.Fee:
		return invalid("%s is a fee, whose nature cannot change", first.ID)
	case c.Kind == store.PriceCorrection && first.Unscaled():
		return invalid("the decimals of %s are unknown, so no price can value it: reindex with a provider that knows the token", first.Token)
	case c.Kind == store.CostCorrection && !first.Unseen && !declaredOwn:
		return invalid("only an opening lot, or an own transfer from a wallet that is not seen, is given a cost: give %s a price, or the nature own_transfer too", first.ID)
	case c.Acquired != nil && c.Acquired.After(first.Time):
		return invalid("it cannot have been acquired after it arrived, on %s", first.Time.UTC().Format(time.DateOnly))
	}
	return nil
}

// actions returns those that were named. A transaction stands for its moves or, if it has none, its fee.
func (f finder) actions(ctx context.Context) ([]store.Target, error) {
	name := plain(f.typed.Action)
	if hash, err := f.edit.Key.Chain.TxHash(name); err == nil {
		name = hash
	}
	found, err := f.edit.Targets(ctx, store.OfAction, name)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(found, func(t store.Target) bool { return t.Kind == wallet.Move }) {
		found = slices.DeleteFunc(found, func(t store.Target) bool { return t.Kind == wallet.Fee })
	}
	if len(found) == 0 {
		return nil, invalid("%s has no action, signal or transaction %.100q; see basalt wallet export actions", f.edit.Key, name)
	}
	if f.typed.Token == "" {
		return found, nil
	}
	token := f.token()
	narrowed := slices.DeleteFunc(slices.Clone(found), func(t store.Target) bool { return t.Token != token && !strings.EqualFold(t.Symbol, token) })
	if len(narrowed) == 0 {
		return nil, invalid("%s does not move %.60q: it has %s", name, token, describe(found))
	}
	return narrowed, nil
}

// token returns the typed token: as it is booked if it is an address, and otherwise as a symbol.
func (f finder) token() string {
	chain := f.edit.Key.Chain
	address, err := chain.Address(f.typed.Token)
	switch {
	case err != nil:
		return plain(f.typed.Token)
	case address == chain.Network().Wrapped:
		return wallet.Native
	}
	return address
}

// ofToken returns the entries of the one token that was named, directly or by an action.
func (f finder) ofToken(ctx context.Context) (found []store.Target, err error) {
	switch {
	case f.typed.Action != "":
		found, err = f.actions(ctx)
	case f.typed.Token != "":
		found, err = f.edit.Targets(ctx, store.OfToken, f.token())
	default:
		return nil, invalid("say which token, by its address or symbol")
	}
	if err != nil {
		return nil, err
	}
	var tokens []string
	for _, t := range found {
		tokens = append(tokens, t.Token)
	}
	slices.Sort(tokens)
	tokens = slices.Compact(tokens)
	switch {
	case len(tokens) == 0:
		return nil, invalid("%s has never held %.60q; see basalt wallet show", f.edit.Key, f.token())
	case len(tokens) > 1:
		return nil, invalid("that could be %d tokens: give one of %s", len(tokens), strings.Join(tokens[:min(len(tokens), maxListed)], ", "))
	}
	return found, nil
}

func (f finder) atToken(ctx context.Context, c store.Correction) ([]store.Correction, error) {
	found, err := f.ofToken(ctx)
	if err != nil {
		return nil, err
	}
	if found[0].Token == wallet.Native {
		return nil, invalid("the chain's own coin is never spam: ignore the action instead")
	}
	c.Scope = store.OfToken
	c.Target = found[0].Token
	return []store.Correction{c}, nil
}

func (f finder) atOpeningLot(ctx context.Context, c store.Correction) ([]store.Correction, error) {
	found, err := f.ofToken(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(found, func(t store.Target) bool { return t.Kind == ledger.Opening })
	if i < 0 {
		return nil, invalid("%s has no opening lot of %s: to change what a receipt cost, give its action a price", f.edit.Key, found[0].Token)
	}
	if c.Acquired != nil && c.Acquired.After(found[i].Time) {
		return nil, invalid("the opening lot was held by %s, and cannot have been acquired later", found[i].Time.UTC().Format(time.DateOnly))
	}
	c.Scope = store.OfToken
	c.Target = found[i].Token
	c.Amount = found[i].Amount.String()
	return []store.Correction{c}, nil
}

func (f finder) atCounterparty(c store.Correction) (_ []store.Correction, err error) {
	if c.Kind != store.NatureCorrection || f.typed.Action+f.typed.Token != "" {
		return nil, invalid("a counterparty is given a nature, and nothing else")
	}
	c.Scope = store.OfCounterparty
	c.Target, err = f.edit.Key.Chain.Address(f.typed.Counterparty)
	if err != nil {
		return nil, invalid("the counterparty: %w", err)
	}
	return []store.Correction{c}, nil
}

func plain(typed string) string { return text.Clip(text.Clean(strings.TrimSpace(typed)), 200) }

func describe(actions []store.Target) string {
	var each []string
	for _, a := range actions[:min(len(actions), maxListed)] {
		each = append(each, fmt.Sprintf("%s (%s %s)", a.ID, ledger.Whole(a.Amount, a.Decimals), text.Clip(text.Clean(a.Symbol), 20)))
	}
	return strings.Join(each, ", ")
}
