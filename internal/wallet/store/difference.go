package store

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// difference is what turns the stored actions into those read.
type difference struct {
	Replaced
	write              []ledger.Entry
	rewritten, removed []string
	// from is the first block that changes, and net the change in each token that does.
	from int64
	net  map[string]*big.Int
	// disputes are the changes that are withheld, since their blocks are unchanged.
	disputes []dispute
}

// dispute is a stored action, and by how much a reading would change the holding by taking it back or amending it.
type dispute struct {
	*ledger.Entry
	by *big.Int
}

func (d *difference) tokens() []string { return slices.Collect(maps.Keys(d.net)) }

func (d *difference) count(e *ledger.Entry, by *big.Int) {
	d.from = min(d.from, e.Block)
	if d.net[e.Token] == nil {
		d.net[e.Token] = new(big.Int)
	}
	d.net[e.Token].Add(d.net[e.Token], by)
}

// compare takes the qualities with which the blocks were read before, and the ids of the disputed
// actions about which the reading is to be believed after all.
func compare(stored []ledger.Entry, reading Reading, before qualities, upheld map[string]bool) difference {
	d := difference{from: math.MaxInt64, net: map[string]*big.Int{}}
	d.write = make([]ledger.Entry, 0, max(len(reading.Entries)-len(stored), 0))
	better, poorer := before.around(reading.Quality)
	stale := staleTransactions(stored, reading.Network)
	guarded := func(old *ledger.Entry) bool {
		return reading.Unchanged.Contains(old.Block) && !stale[old.TxHash] && !upheld[old.ID]
	}
	unseen := make(map[string]*ledger.Entry, len(stored))
	txsBefore, txsRead, txsKept := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range stored {
		unseen[stored[i].ID] = &stored[i]
		txsBefore[stored[i].TxHash] = true
	}
	for _, entry := range reading.Entries {
		if better.Contains(entry.Block) {
			continue
		}
		txsRead[entry.TxHash] = true
		if old := unseen[entry.ID]; old != nil {
			delete(unseen, entry.ID)
			amends := entry.Amount.Cmp(old.Amount) != 0 && !better.Contains(old.Block)
			if amends && guarded(old) && !reading.Correcting && !poorer.Contains(old.Block) {
				d.disputes = append(d.disputes, dispute{old, new(big.Int).Sub(entry.Amount, old.Amount)})
				continue
			}
			entry = merge(old, entry, better.Contains(old.Block))
			if same(old, &entry) {
				continue
			}
			d.rewritten = append(d.rewritten, old.ID)
			d.count(old, new(big.Int).Neg(old.Amount))
		}
		d.write = append(d.write, entry)
		d.count(&entry, entry.Amount)
	}
	for i := range stored {
		old := &stored[i]
		// A better source may find that the coin which a transaction seemed to move came back.
		netted := old.Token == wallet.Native && txsRead[old.TxHash] && poorer.Contains(old.Block)
		switch {
		case unseen[old.ID] == nil:
		case better.Contains(old.Block):
			txsKept[old.TxHash] = true
		case guarded(old) && !netted:
			txsKept[old.TxHash] = true
			d.disputes = append(d.disputes, dispute{old, new(big.Int).Neg(old.Amount)})
		default:
			d.removed = append(d.removed, old.ID)
			d.count(old, new(big.Int).Neg(old.Amount))
		}
	}
	maps.Copy(txsKept, txsRead)
	d.Replaced = Replaced{
		Written: len(d.write), Removed: len(d.removed), Kept: len(d.disputes),
		Actions: int64(len(d.write) - len(d.rewritten) - len(d.removed)), Transactions: int64(len(txsKept) - len(txsBefore)),
	}
	return d
}

// staleTransactions returns those that were stored before one of their tokens was known to be another asset.
func staleTransactions(stored []ledger.Entry, network *wallet.Network) map[string]bool {
	stale := map[string]bool{}
	for i := range stored {
		if network != nil && network.Folds(stored[i].Token) {
			stale[stored[i].TxHash] = true
		}
	}
	return stale
}

// uphold lets the chain's balances settle disputes. A reading is believed about a token if that
// closes the token's gap exactly, and only about actions that no balance has confirmed.
func (e *Edit) uphold(ctx context.Context, d difference) (map[string]bool, error) {
	rows, _ := e.Tx.Query(ctx, `SELECT token, (chain_amount - ledger_amount)::text, agreed_block FROM signals.wallet_balances
		WHERE `+ofWallet+` AND chain_amount <> ledger_amount`, e.Key.with(nil))
	upheld := map[string]bool{}
	var token string
	var gap *big.Int
	var agreed int64
	_, err := pgx.ForEachRow(rows, []any{&token, units{&gap}, &agreed}, func() error {
		open := slices.DeleteFunc(slices.Clone(d.disputes), func(x dispute) bool { return x.Token != token || x.Block <= agreed })
		for _, x := range open {
			gap.Sub(gap, x.by)
		}
		// The gap may also be made of actions that were missing, and that this reading brings.
		closed := gap.Sign() == 0 || d.net[token] != nil && gap.Cmp(d.net[token]) == 0
		for _, x := range open {
			upheld[x.ID] = closed
		}
		return nil
	})
	return upheld, err
}

// merge keeps what an earlier source knew of an action and this one does not.
func merge(old *ledger.Entry, read ledger.Entry, oldIsBetter bool) ledger.Entry {
	if oldIsBetter {
		read.Amount = old.Amount
		read.Decimals = old.Decimals
		read.USD = old.USD
		read.Counterparty = cmp.Or(old.Counterparty, read.Counterparty)
	}
	if read.Unscaled() {
		read.Decimals = old.Decimals
	}
	if read.TxIndex == wallet.NoIndex && read.Block == old.Block {
		read.TxIndex = old.TxIndex
	}
	if old.USD.Known() && read.Time.Equal(old.Time) && read.Amount.Cmp(old.Amount) == 0 && read.Decimals == old.Decimals {
		read.USD = old.USD
	}
	read.Symbol = cmp.Or(old.Symbol, read.Symbol)
	read.Counterparty = cmp.Or(read.Counterparty, old.Counterparty)
	read.Spam = old.Spam || read.Spam
	return read
}

func same(a, b *ledger.Entry) bool {
	return a.Block == b.Block && a.TxIndex == b.TxIndex && a.Time.Equal(b.Time) && a.Amount.Cmp(b.Amount) == 0 &&
		a.Decimals == b.Decimals && a.USD.Equal(b.USD) && a.Symbol == b.Symbol && a.Spam == b.Spam && a.Counterparty == b.Counterparty
}
