package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// CorrectionKind is what a correction sets.
type CorrectionKind string

// The kinds.
const (
	PriceCorrection  CorrectionKind = "price"
	NatureCorrection CorrectionKind = "nature"
	IgnoreCorrection CorrectionKind = "ignore"
	SpamCorrection   CorrectionKind = "spam"
	CostCorrection   CorrectionKind = "cost"
)

// Scope is what a correction's target names.
type Scope string

// The scopes.
const (
	OfAction       Scope = "action"
	OfToken        Scope = "token"
	OfCounterparty Scope = "counterparty"
)

// Standing is whether a correction counts.
type Standing string

// The standings. An idle correction's target is not, or no longer, among the wallet's rows.
const (
	InForce    Standing = "in force"
	Idle       Standing = "idle"
	Superseded Standing = "superseded"
	Undone     Standing = "undone"
)

// ErrNoCorrection means that a wallet has no correction of that number to undo.
var ErrNoCorrection = errors.New("no such correction")

// Correction is a row of wallet_corrections. Its JSON is a contract.
type Correction struct {
	ID int64 `json:"id"`
	Key
	Kind   CorrectionKind `json:"kind"`
	Scope  Scope          `json:"scope"`
	Target string         `json:"target"`
	// USD is the price of a whole token, or the cost of Amount base units.
	USD      *apd.Decimal  `json:"usd,omitempty"`
	Amount   string        `json:"amount,omitempty"`
	Acquired *time.Time    `json:"acquired_at,omitempty"`
	Nature   ledger.Nature `json:"nature,omitempty"`
	Spam     *bool         `json:"spam,omitempty"`

	Note     string     `json:"note"`
	Created  time.Time  `json:"created_at"`
	Undone   *time.Time `json:"undone_at"`
	Standing Standing   `json:"standing"`
}

// correctionColumns are those of a correction c, named and typed as its JSON has them.
const correctionColumns = `id, wallet, chain, kind, scope, target, usd::text, amount::text, acquired_at, nature, spam, note, created_at, undone_at`

// String says in one line what the correction does.
func (c Correction) String() string {
	about := string(c.Scope) + " " + c.Target
	switch {
	case c.Kind == PriceCorrection:
		return fmt.Sprintf("%s is priced at $%s a token", about, c.USD.Text('f'))
	case c.Kind == IgnoreCorrection:
		return about + " is ignored"
	case c.Kind == NatureCorrection:
		return about + " counts as " + strings.ReplaceAll(string(c.Nature), "_", " ")
	case c.Kind == SpamCorrection && *c.Spam:
		return about + " is spam"
	case c.Kind == SpamCorrection:
		return about + " is not spam"
	case c.Scope == OfToken:
		about = "the opening lot of " + c.Target
	}
	if c.Acquired != nil {
		return fmt.Sprintf("%s cost $%s on %s", about, c.USD.Text('f'), c.Acquired.Format(time.DateOnly))
	}
	return fmt.Sprintf("%s cost $%s", about, c.USD.Text('f'))
}

// valueOf is what a price or a cost comes to for an entry's amount.
func (c *Correction) valueOf(e *ledger.Entry) ledger.Decimal {
	dollars, amount := c.USD.Coeff.MathBigInt(), new(big.Int).Abs(e.Amount)
	whole, isCost := new(big.Int).SetString(c.Amount, 10)
	if isCost {
		return ledger.NewDecimal(dollars, int(c.USD.Exponent)).Share(amount, whole)
	}
	return ledger.NewDecimal(amount.Mul(amount, dollars), int(c.USD.Exponent)-e.Decimals)
}

// isTarget is whether the correction c is about the entry a.
const isTarget = `a.wallet = c.wallet AND a.chain = c.chain AND (c.kind <> 'cost' OR (a.kind = 'opening') = (c.scope = 'token'))
	AND c.target = CASE c.scope WHEN 'action' THEN a.id WHEN 'token' THEN a.token ELSE a.counterparty END`

// Corrections lists a wallet's corrections, undone ones too, oldest first.
func (r Reader) Corrections(ctx context.Context, key Key, p Paging) (Page[Correction], error) {
	var row storedCorrection
	return page(ctx, r, key, p, listing{
		columns: `to_json(listed)`,
		from: `(
			SELECT ` + correctionColumns + `, CASE
				WHEN undone_at IS NOT NULL THEN 'undone'
				WHEN EXISTS (SELECT FROM signals.wallet_corrections WHERE ` + ofWallet + `
					AND (kind, scope, target) = (c.kind, c.scope, c.target) AND id > c.id AND undone_at IS NULL) THEN 'superseded'
				WHEN EXISTS (SELECT FROM signals.ledger_entries a WHERE ` + isTarget + ` OFFSET 0) THEN 'in force'
				ELSE 'idle' END AS standing
			FROM signals.wallet_corrections c WHERE ` + ofWallet + `) listed WHERE true`,
		block: `id`, tie: `''::text`, time: `created_at`,
	}, []any{&row}, func() Correction { return Correction(row) })
}

// storedCorrection reads a correction afresh each time, with its times in UTC.
type storedCorrection Correction

func (s *storedCorrection) UnmarshalJSON(raw []byte) error {
	var c Correction
	err := json.Unmarshal(raw, &c)
	c.Created = c.Created.UTC()
	c.Acquired = utc(c.Acquired)
	c.Undone = utc(c.Undone)
	*s = storedCorrection(c)
	return err
}

// Corrected lists the wallets that have corrections.
func (r Reader) Corrected(ctx context.Context) ([]Key, error) {
	return collectKeys(r.db.Query(ctx, `SELECT DISTINCT wallet, chain FROM signals.wallet_corrections ORDER BY 1, 2`))
}

// CorrectionsFrom returns some of a wallet's corrections, from a number on.
func (r Reader) CorrectionsFrom(ctx context.Context, key Key, id int64, count int) ([]Correction, error) {
	found, err := r.Corrections(ctx, key, Paging{Cursor: place{block: id - 1}.cursor(), Limit: count})
	return found.Items, err
}

// CorrectedWallet returns the wallet of a correction, or [ErrNoCorrection].
func (r Reader) CorrectedWallet(ctx context.Context, id int64) (key Key, err error) {
	err = r.db.QueryRow(ctx, `SELECT wallet, chain FROM signals.wallet_corrections WHERE id = $1`, id).Scan(&key.Wallet, &key.Chain)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("%w: none has the number %d; see basalt wallet corrections", ErrNoCorrection, id)
	}
	return key, err
}

// Correct stores corrections, giving each its number, and derives again from the first entry that they concern.
func (e *Edit) Correct(ctx context.Context, corrections []Correction) error {
	ids := make([]int64, len(corrections))
	for i := range corrections {
		c := &corrections[i]
		c.Key = e.Key
		c.Standing = InForce
		err := e.Tx.QueryRow(ctx, `
			INSERT INTO signals.wallet_corrections (wallet, chain, kind, scope, target, usd, amount, acquired_at, nature, spam, note)
			SELECT wallet, chain, kind, scope, target, usd, amount, acquired_at, nature, spam, note
			FROM json_populate_record(NULL::signals.wallet_corrections, $1) RETURNING id, created_at`, c).Scan(&c.ID, &c.Created)
		if err != nil {
			return err
		}
		c.Created = c.Created.UTC()
		ids[i] = c.ID
	}
	return e.deriveCorrected(ctx, ids)
}

// Undo ends a correction, which brings back any that it had superseded, or returns [ErrNoCorrection].
func (e *Edit) Undo(ctx context.Context, id int64) (Correction, error) {
	var undone storedCorrection
	err := e.Tx.QueryRow(ctx, `
		WITH c AS (
			UPDATE signals.wallet_corrections SET undone_at = clock_timestamp() WHERE id = @id AND `+ofWallet+` AND undone_at IS NULL
			RETURNING `+correctionColumns+`, 'undone' AS standing)
		SELECT to_json(c) FROM c`, e.Key.with(args{"id": id})).Scan(&undone)
	if errors.Is(err, pgx.ErrNoRows) {
		return Correction{}, fmt.Errorf("%w: %s has no number %d that is not undone; see basalt wallet corrections", ErrNoCorrection, e.Key, id)
	}
	if err != nil {
		return Correction{}, err
	}
	return Correction(undone), e.deriveCorrected(ctx, []int64{id})
}

// deriveCorrected announces the actions that some corrections concern, and derives again from the
// first. A token that may no longer be spam is owed a look at its balance and its opening lot.
func (e *Edit) deriveCorrected(ctx context.Context, ids []int64) error {
	var concerned []string
	var from int64
	err := e.Tx.QueryRow(ctx, `
		WITH c AS (SELECT * FROM signals.wallet_corrections WHERE id = ANY(@ids)), rechecked AS (
			UPDATE signals.wallets SET check_due = true, version = version + 1 WHERE `+ofWallet+` AND EXISTS (SELECT FROM c WHERE kind = 'spam'))
		SELECT array_agg(a.id), coalesce(min(block), @none) FROM c, LATERAL (
			SELECT id, block FROM signals.ledger_entries a WHERE `+isTarget+` OFFSET 0) a`,
		e.Key.with(args{"ids": ids, "none": math.MaxInt64})).Scan(&concerned, &from)
	if err != nil {
		return err
	}
	return e.announcingGain(ctx, func() error {
		if err := e.publishActions(ctx, concerned, nil); err != nil {
			return err
		}
		return e.derive(ctx, from)
	})
}

// Target is an entry that a correction could be about.
type Target struct {
	ledger.Entry
	// Unseen is set for a receipt that is booked as an own transfer whose sender's lots are not known.
	Unseen bool
}

// Targets returns the entries that a text names: an action by its id, the actions of a signal or of
// a transaction, or those of a token, by its address or symbol, with its opening lot.
func (e *Edit) Targets(ctx context.Context, scope Scope, name string) ([]Target, error) {
	named := `(a.token = @name OR lower(a.symbol) = lower(@name))`
	if scope == OfAction {
		named = `a.kind <> 'opening' AND (a.id = @name OR a.tx_hash = @name OR a.id IN (SELECT action_id FROM signals.signal_actions WHERE signal_id = @name))`
	}
	rows, _ := e.Tx.Query(ctx, `
		SELECT `+entryColumns+`, `+isSpam+`, EXISTS (
			SELECT FROM signals.token_lots WHERE action_id = a.id AND opened AND own_amount > 0 AND NOT lots @> '[{"own": true}]' OFFSET 0)
		FROM signals.ledger_entries a WHERE `+ofWallet+` AND `+named+` ORDER BY block, id`, e.Key.with(args{"name": name}))
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (t Target, err error) {
		t.Chain = e.Key.Chain
		err = row.Scan(append(entryFields(&t.Entry), &t.Unseen)...)
		return t, err
	})
}
