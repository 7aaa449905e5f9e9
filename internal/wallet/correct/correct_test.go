package correct_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet/correct"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

var (
	alice    = wallettest.Wallet(1)
	employer = wallettest.Address(7)
)

// gains is each disposal's transaction, nature and FIFO gain.
const gains = `SELECT tx_hash, nature, realized_usd FROM signals.token_lots l JOIN signals.actions ON id = action_id WHERE NOT opened ORDER BY l.block`

const uncorrected = "(old,transfer,) (swap,trade,10) (sale,transfer,10)"

// synced gives Alice 5 OLD from before her history, a wage of 2 A, a swap of one for B, and sales. A token costs its block's number.
func synced(t *testing.T) *wallettest.Rig {
	t.Helper()
	r := wallettest.New(t)
	wage := wallettest.Move(alice, 970, "wage", "A", 2)
	wage.Counterparty = employer
	r.Chain.Append(wallettest.Move(alice, 100, "gift", "OLD", 5), wallettest.Move(alice, 960, "old", "OLD", -1), wage,
		wallettest.Move(alice, 980, "swap", "A", -1), wallettest.Move(alice, 980, "swap", "B", 1), wallettest.Move(alice, 990, "sale", "B", -1))
	r.Track(alice)
	r.Run()
	r.Settle()
	r.Expect(gains, uncorrected)
	return r
}

func undo(t *testing.T, r *wallettest.Rig, id int64) error {
	_, err := ops.Table{Wallets: r.Service}.Do(t.Context(), monitor.Command{Op: monitor.UndoCorrection, Correction: monitor.Correction{ID: id}})
	return err
}

func TestEachCorrectionTakesEffectAndIsUndone(t *testing.T) {
	t.Parallel()
	r := synced(t)
	const fetched = `SELECT * FROM signals.ledger_entries ORDER BY id`
	before, derived := r.Query(fetched), r.Derived()
	for _, c := range []struct {
		typed monitor.Correction
		want  string
	}{
		{monitor.Correction{Action: "wage", Price: "$1,000.50"}, "(old,transfer,) (swap,trade,-20.5) (sale,transfer,10)"},
		{monitor.Correction{Action: "swap", Token: "a", Price: "900"}, "(old,transfer,) (swap,trade,-70) (sale,transfer,90)"},
		{monitor.Correction{Action: "swap", Nature: "Income"}, "(old,transfer,) (swap,transfer,10) (sale,transfer,10)"},
		{monitor.Correction{Action: "sale", Nature: "own transfer"}, "(old,transfer,) (swap,trade,10) (sale,own_transfer,0)"},
		{monitor.Correction{Action: "wage", Nature: "own-transfer", Cost: "100"}, "(old,transfer,) (swap,trade,930) (sale,transfer,10)"},
		{monitor.Correction{Counterparty: employer, Nature: "own_transfer"}, "(old,transfer,) (swap,trade,) (sale,transfer,10)"},
		{monitor.Correction{Action: "sale", Ignore: true}, "(old,transfer,) (swap,trade,10)"},
		{monitor.Correction{Token: "OLD", Spam: "yes"}, "(swap,trade,10) (sale,transfer,10)"},
		{monitor.Correction{Token: "old", Cost: "500"}, "(old,transfer,860) (swap,trade,10) (sale,transfer,10)"},
	} {
		made, err := correct.Apply(t.Context(), r.Store, alice, c.typed)
		r.Must(err)
		r.Expect(gains, c.want)
		r.ExpectRebuilt()
		if r.Query(fetched) != before {
			t.Fatalf("%+v changed what was fetched", c.typed)
		}
		for _, one := range made {
			r.Must(undo(t, r, one.ID))
		}
		if r.Derived() != derived {
			t.Fatalf("%+v was undone, and left %s", c.typed, r.Query(gains))
		}
	}
}

func TestCorrectionsSurviveAndAreListed(t *testing.T) {
	t.Parallel()
	r := synced(t)
	for _, typed := range []monitor.Correction{
		{Action: "wage", Price: "1"},
		{Action: "wage", Price: "2", Note: "by the payslip"},
		{Action: "wage", Price: "3"},
		{Token: "OLD", Cost: "500", Acquired: wallettest.TimeOf(100).Format(time.DateOnly)},
		{Counterparty: employer, Nature: "income"},
	} {
		_, err := correct.Apply(t.Context(), r.Store, alice, typed)
		r.Must(err)
	}
	r.Must(undo(t, r, 3))
	if err := undo(t, r, 3); !errors.Is(err, monitor.ErrNotFound) {
		t.Errorf("a second undo gave %v", err)
	}
	later := wallettest.Move(alice, 1001, "later wage", "A", 1)
	later.Counterparty = employer
	r.Chain.Append(later)
	r.Refresh(alice)
	_, err := r.Reindex(t.Context(), []store.Key{alice}, nil, time.Time{})
	r.Must(err)
	r.Settle()
	r.Expect(gains, "(old,transfer,860) (swap,trade,978) (sale,transfer,10)")
	r.ExpectRebuilt()

	disposals, err := r.Store.Disposals(t.Context(), alice, store.Paging{Limit: 9, Period: store.Period{To: wallettest.TimeOf(990)}})
	r.Must(err)
	income, err := r.Store.Income(t.Context(), alice, store.Paging{Limit: 9})
	r.Must(err)
	var rows []string
	for _, d := range disposals.Items {
		rows = append(rows, fmt.Sprint(d.Symbol, " ", d.Proceeds, d.Cost, d.Gain, *d.Days, " ", d.Term, d.Flags))
	}
	for _, i := range income.Items {
		rows = append(rows, fmt.Sprint(i.Quantity, " ", i.Value, i.Flags))
	}
	const want = "OLD 960 100 860 860 long[opening_lot corrected]; A 980 2 978 10 short[corrected]; 2 4 [corrected]; 1 1001 []"
	if got := strings.Join(rows, "; "); got != want {
		t.Errorf("the reports are\n%s, want\n%s", got, want)
	}

	// Older history replaces the opening lot, and its cost then applies to nothing.
	_, err = r.Add(t.Context(), []store.Addition{{Key: alice, Since: wallettest.TimeOf(1)}})
	r.Must(err)
	r.Settle()
	listed, err := r.Store.Corrections(t.Context(), alice, store.Paging{Limit: 9})
	r.Must(err)
	var standings []string
	for _, c := range listed.Items {
		standings = append(standings, string(c.Standing)+c.Note)
	}
	if got := strings.Join(standings, ", "); got != "superseded, in forceby the payslip, undone, idle, in force" {
		t.Errorf("the list has %s", got)
	}
}

func TestBadCorrectionsAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	r := synced(t)
	for says, typed := range map[string]monitor.Correction{
		"nothing to correct":        {Action: "wage"},
		"say which action":          {Price: "1"},
		"has no action":             {Action: "wa\x00ges", Price: "1"},
		`the price is "-1"`:         {Action: "wage", Price: "-1"},
		`the price is "1,234"`:      {Action: "wage", Price: "1,234"},
		`the price is "NaN"`:        {Action: "wage", Price: "NaN"},
		"has 2 actions":             {Action: "swap", Price: "1"},
		"does not move":             {Action: "swap", Token: "C", Price: "1"},
		"want trade, transfer":      {Action: "wage", Nature: "gift"},
		"received nothing":          {Action: "sale", Nature: "income", Price: "1"},
		"only an opening lot":       {Action: "wage", Cost: "1"},
		"has no opening lot":        {Token: "A", Cost: "1"},
		"cannot have been acquired": {Token: "OLD", Cost: "1", Acquired: wallettest.TimeOf(999).Format(time.DateOnly)},
		"goes with a cost":          {Token: "OLD", Acquired: "2020-01-01"},
		"has never held":            {Token: "C", Spam: "yes"},
		"could be 2 tokens":         {Action: "swap", Spam: "yes"},
		"want yes or no":            {Token: "A", Spam: "maybe"},
		"give ignore alone":         {Action: "wage", Ignore: true, Price: "1"},
		"nothing else":              {Counterparty: employer, Price: "1"},
		"want at most 1000":         {Action: "wage", Ignore: true, Note: strings.Repeat("x", 1001)},
	} {
		_, err := correct.Apply(t.Context(), r.Store, alice, typed)
		if !errors.Is(err, monitor.ErrInvalid) || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v gave %v, want %q", typed, err, says)
		}
	}
	r.Expect(`SELECT count(*) FROM signals.wallet_corrections`, "(0)")
}
