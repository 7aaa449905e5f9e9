package overview

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// quotePatience is how long a command waits for current prices.
const quotePatience = 20 * time.Second

// Requote asks for the prices that a portfolio lacks or has had for longer than fresh, and stores
// nothing. With an error, the portfolio has those that were found.
func Requote(ctx context.Context, source price.Source, p *store.Portfolio, fresh time.Duration) error {
	holders := map[store.Token][]*store.Asset{}
	var tokens []store.Token
	for i := range p.Holdings {
		h := &p.Holdings[i]
		if h.PricedAt != nil && time.Since(*h.PricedAt) <= fresh {
			continue
		}
		token := store.Token{Chain: h.Chain, Token: h.Token}
		if holders[token] == nil {
			tokens = append(tokens, token)
		}
		holders[token] = append(holders[token], h)
	}
	ctx, cancel := context.WithTimeout(ctx, quotePatience)
	defer cancel()
	quotes, err := price.Current(ctx, source, tokens)
	for i, quote := range quotes {
		for _, h := range holders[tokens[i]] {
			h.Reprice(quote)
		}
	}
	p.Total()
	return err
}

// Omissions says what a portfolio's totals leave out, in a few words each. Dollars writes an amount.
func Omissions(p *store.Portfolio, dollars func(ledger.Decimal) string) (notes []string) {
	note := func(n int64, noun, verb string, amount ledger.Decimal) {
		switch {
		case n == 0:
		case amount.Compare(ledger.Zero) > 0:
			notes = append(notes, fmt.Sprintf("%s (%s %s)", monitor.Counted(n, noun), verb, dollars(amount)))
		default:
			notes = append(notes, monitor.Counted(n, noun))
		}
	}
	note(p.UnpricedHoldings, "unpriced holding", "cost", p.UnpricedCost)
	note(p.UncostedHoldings, "uncosted holding", "worth", p.UncostedValue)
	note(p.Unpriced, "unpriced sale", "", ledger.Zero)
	note(p.Oversold, "oversold sale", "", ledger.Zero)
	note(p.UnpricedFees, "unpriced fee", "", ledger.Zero)
	note(p.UnpricedTransfers, "unpriced transfer", "", ledger.Zero)
	return notes
}

// Unsettled lists the wallets of a portfolio whose histories are not known to be whole.
func Unsettled(p *store.Portfolio) []store.Wallet {
	return slices.DeleteFunc(slices.Clone(p.Wallets), func(w store.Wallet) bool { return w.State == store.Synced && !w.Partial && !w.Rederiving })
}
