package released

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

// The release booked each side of a swap at its own market value.
func TestTheReleasesLedgersAreDerivedAgain(t *testing.T) {
	s := newSite(t)
	s.restore()
	db, _ := s.connect()
	const (
		total   = `SELECT trim_scale(sum(realized_usd))::text FROM signals.performance WHERE wallet = $1`
		actions = `SELECT (id, amount, usd_value)::text FROM signals.actions WHERE wallet = $1 ORDER BY 1`
		lots    = `SELECT l::text FROM signals.token_lots l WHERE wallet = $1 ORDER BY 1`
	)
	oldTotal := harness.Value[string](db, total, s.synced)
	oldActions := harness.Column[string](db, actions, s.synced)
	db.Exec(`DELETE FROM signals.outbox`)

	s.consumerUp.Store(true)
	p := s.Start()
	p.WaitLog("syncing wallets")
	p.Until("the ledgers and their messages", func() bool {
		return harness.Value[bool](db, `
			SELECT bool_and(NOT rederiving AND NOT check_due AND state = 'synced') AND NOT EXISTS (SELECT FROM signals.outbox) FROM signals.wallets`)
	})
	p.Stop()

	newTotal := harness.Value[string](db, total, s.synced)
	if newTotal == oldTotal || !slices.Equal(harness.Column[string](db, actions, s.synced), oldActions) {
		t.Fatalf("the total was %s and is %s, which should differ while the actions stay the same", oldTotal, newTotal)
	}
	derived := harness.Column[string](db, lots, s.synced)
	db.Exec(`TRUNCATE signals.signals, signals.signal_actions, signals.token_lots, signals.performance`)
	s.MustRun("wallet", "rebuild")
	if !slices.Equal(harness.Column[string](db, lots, s.synced), derived) {
		t.Error("the lots are not those of a rebuild from nothing")
	}

	changed, totals := s.heardOf(s.synced)
	revalued := harness.Column[string](db, `
		SELECT DISTINCT signal_id FROM signals.signal_actions JOIN signals.token_lots l USING (action_id) JOIN signals.actions a ON id = action_id
		WHERE a.wallet = $1 AND trade_usd IS NOT NULL AND trade_usd IS DISTINCT FROM usd_value ORDER BY 1`, s.synced)
	if len(revalued) == 0 || !slices.Equal(changed, revalued) || !slices.Contains(totals, newTotal) {
		t.Errorf("the consumer heard of the signals %q and the totals %q, want %q and %s", changed, totals, revalued, newTotal)
	}
}

// heardOf returns the ids of a wallet's signals that the consumer was sent, sorted, and the totals.
func (s *site) heardOf(address string) (signals, totals []string) {
	for _, body := range s.received.Range {
		var message struct {
			Data struct {
				Wallet   string
				Signals  []struct{ ID string }
				Realized string `json:"realized_usd"`
			}
		}
		s.must(json.Unmarshal([]byte(body.(string)), &message))
		if message.Data.Wallet != address {
			continue
		}
		for _, signal := range message.Data.Signals {
			signals = append(signals, signal.ID)
		}
		totals = append(totals, message.Data.Realized)
	}
	slices.Sort(signals)
	return signals, totals
}
