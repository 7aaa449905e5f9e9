package store

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Draft is a new wallet's first page, and what the balance check has found of it, before any of it is stored.
type Draft struct {
	Key     Key
	Cursor  *Cursor
	Reading Reading
	// Tallies are those that [Reader.Tallies] would give. The check changes them in place.
	Tallies Tallies

	compared map[string]*Tally
	rescaled []wallet.Asset
	// denied holds the verdicts of the spam lists, by token.
	denied map[string]bool
}

// Change is what storing the page will do.
func (d *Draft) Change() Replaced {
	txs := make(map[string]bool, len(d.Reading.Entries))
	for i := range d.Reading.Entries {
		txs[d.Reading.Entries[i].TxHash] = true
	}
	return Replaced{Written: len(d.Reading.Entries), Actions: int64(len(d.Reading.Entries)), Transactions: int64(len(txs))}
}

// Record is [Edit.Record] for a draft.
func (d *Draft) Record(found Findings) {
	d.rescaled = append(d.rescaled, found.Rescaled...)
	for _, t := range found.Compared {
		d.compared[t.Token] = t
		d.Tallies.Tokens[t.Token] = t
	}
	for i := range d.Reading.Entries {
		e := &d.Reading.Entries[i]
		e.Spam = e.Spam || d.Tallies.Tokens[e.Token].Forged
	}
}

// Tally fills in the tallies of some drafts of one chain.
func (r Reader) Tally(ctx context.Context, chain wallet.Chain, drafts []*Draft) error {
	var tokens []string
	for _, d := range drafts {
		tokens = append(tokens, d.sum()...)
	}
	slices.Sort(tokens)
	rows, _ := r.db.Query(ctx, `SELECT token, spam FROM signals.token_rules WHERE chain = $1 AND token = ANY($2)`, chain, slices.Compact(tokens))
	denied := map[string]bool{}
	var token string
	var spam bool
	_, err := pgx.ForEachRow(rows, []any{&token, &spam}, func() error {
		denied[token] = spam
		return nil
	})
	if err != nil {
		return err
	}
	genuine, err := r.Stablecoins(ctx, chain)
	for _, d := range drafts {
		d.denied = denied
		d.judge(genuine)
	}
	return err
}

// sum adds up the page by token, spreads the providers' spam flags, and returns the tokens.
func (d *Draft) sum() (tokens []string) {
	d.compared = map[string]*Tally{}
	sums := map[string]*Tally{}
	entries := d.Reading.Entries
	for i := range entries {
		e := &entries[i]
		t := sums[e.Token]
		if t == nil {
			t = NewTally(wallet.Asset{Token: e.Token})
			sums[e.Token] = t
			tokens = append(tokens, e.Token)
		}
		t.Symbol = max(t.Symbol, e.Symbol)
		t.Decimals = max(t.Decimals, e.Decimals)
		t.Net.Add(t.Net, e.Amount)
		t.Excluded = t.Excluded || e.Spam
		t.LacksDecimals = t.LacksDecimals || e.Decimals == 0 && e.Token != wallet.Native
	}
	for i := range entries {
		entries[i].Spam = sums[entries[i].Token].Excluded
	}
	sums[wallet.Native] = cmp.Or(sums[wallet.Native], NewTally(d.Key.Chain.Network().Coin()))
	d.Tallies = Tallies{Tokens: sums, First: d.Reading.Blocks.From}
	return tokens
}

// leastVouching is the least value of a receipt that shows a wallet to have had a part in its transaction.
var leastVouching = ledger.NewDecimal(big.NewInt(10), 0)

// judge applies the spam lists, and sets Lowest and Incidental as [Reader.findUnvouched] does.
func (d *Draft) judge(genuine []string) {
	entries := d.Reading.Entries
	for token, t := range d.Tallies.Tokens {
		denied, listed := d.denied[token]
		if listed {
			t.Excluded = denied
		}
		if listed || t.Excluded || token == wallet.Native || slices.Contains(genuine, token) || !d.Key.Chain.IsEVM() {
			continue
		}
		if !slices.ContainsFunc(entries, func(e ledger.Entry) bool { return e.Token == token && e.USD.Known() }) {
			doubt(t, entries)
		}
	}
}

// doubt judges a token without a price by the transactions in which it moved.
func doubt(t *Tally, entries []ledger.Entry) {
	var anyPart, in, out bool
	for i := range entries {
		move := &entries[i]
		if move.Token != t.Token {
			continue
		}
		tookPart, beside := surroundings(move, entries)
		if tookPart && !beside {
			return
		}
		anyPart = anyPart || tookPart
		in = in || move.Inflow()
		out = out || !move.Inflow()
	}
	t.Incidental = anyPart && in != out
	if !anyPart {
		t.Lowest = lowest(entries, t.Token)
	}
}

// surroundings reports whether the wallet had a part in a move's transaction, and whether more than dust of another token went its way.
func surroundings(move *ledger.Entry, entries []ledger.Entry) (tookPart, beside bool) {
	for i := range entries {
		e := &entries[i]
		if e.Block != move.Block || e.TxHash != move.TxHash {
			continue
		}
		sizable := e.USD.Compare(leastVouching) >= 0
		tookPart = tookPart || sizable || e.Amount.Sign() < 0 && (e.Token == wallet.Native || e.USD.Known())
		sameWay := e.Kind == wallet.Move && e.Token != move.Token && e.Inflow() == move.Inflow()
		beside = beside || sameWay && (sizable || !e.USD.Known())
	}
	return tookPart, beside
}

// lowest is the least that a token's entries have added up to at the end of one of their blocks.
func lowest(entries []ledger.Entry, token string) (least *big.Int) {
	own := slices.DeleteFunc(slices.Clone(entries), func(e ledger.Entry) bool { return e.Token != token })
	slices.SortFunc(own, func(a, b ledger.Entry) int { return cmp.Compare(a.Block, b.Block) })
	running := new(big.Int)
	for i := range own {
		running.Add(running, own[i].Amount)
		endsBlock := i+1 == len(own) || own[i+1].Block != own[i].Block
		if endsBlock && (least == nil || running.Cmp(least) < 0) {
			least = new(big.Int).Set(running)
		}
	}
	return least
}
