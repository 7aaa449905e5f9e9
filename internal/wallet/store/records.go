package store

import (
	"encoding/json"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// The types here are rows as the API, exports and consumers get them. Their JSON is a contract:
// fields are only ever added. Amounts are in base units and quantities in whole tokens.

// State is where a wallet's sync stands.
type State string

// The states of a wallet.
const (
	Queued      State = "queued"
	Syncing     State = "syncing"
	Synced      State = "synced"
	Failed      State = "failed"
	Blacklisted State = "blacklisted"
	// Removed is never stored: it is the last that a consumer hears of a wallet.
	Removed State = "removed"
)

// Wallet is a tracked wallet and its progress.
type Wallet struct {
	Key
	Label string `json:"label"`
	Owner string `json:"owner"`
	State State  `json:"state"`
	// Reason notes a blacklisting, the latest failure since the last success, or a stand-in's blocks.
	Reason       string     `json:"reason"`
	FirstBlock   *int64     `json:"first_block"`
	LastBlock    *int64     `json:"last_block"`
	SyncedAt     *time.Time `json:"synced_at"`
	Reindexing   bool       `json:"reindexing"`
	Actions      int64      `json:"actions"`
	Transactions int64      `json:"transactions"`
	Gain
	Trust
}

// Gain is a total of realised gains by average cost.
type Gain struct {
	// Realized sums the known gains. It is unknown only if all of them are.
	Realized ledger.Decimal `json:"realized_usd"`
	// Unpriced and Oversold count the rows of performance that the total leaves out, or has in part.
	Unpriced int64 `json:"unpriced"`
	Oversold int64 `json:"oversold"`
}

// Action is a row of actions.
type Action struct {
	ID string `json:"id"`
	Key
	TxHash   string         `json:"tx_hash"`
	Block    int64          `json:"block"`
	TxIndex  *int           `json:"tx_index"`
	Time     time.Time      `json:"block_time"`
	Token    string         `json:"token"`
	Symbol   string         `json:"symbol"`
	Kind     wallet.Kind    `json:"kind"`
	Amount   string         `json:"amount"`
	Decimals int            `json:"decimals"`
	Quantity string         `json:"quantity"`
	USD      ledger.Decimal `json:"usd_value"`
	// Spam has the allow and deny lists applied. It, USD and Ignored follow the corrections.
	Spam    bool `json:"spam"`
	Ignored bool `json:"ignored"`
	// Counterparty is empty if the source shows none, or several.
	Counterparty string `json:"counterparty"`
}

// Signal is a row of signals with its actions.
type Signal struct {
	ID string `json:"id"`
	Key
	Block   int64         `json:"block"`
	Time    time.Time     `json:"block_time"`
	Type    ledger.Type   `json:"type"`
	Nature  ledger.Nature `json:"nature"`
	Actions []Leg         `json:"actions"`
}

// Leg is an action of a signal.
type Leg struct {
	Action
	// Trade is its share of its trade's one value. It is unknown outside a trade, and where a cost was carried over.
	Trade ledger.Decimal `json:"trade_usd"`
}

// Booking is a row of token_lots.
type Booking struct {
	ActionID string `json:"action_id"`
	Key
	Block     int64           `json:"block"`
	Time      time.Time       `json:"block_time"`
	Token     string          `json:"token"`
	Symbol    string          `json:"symbol"`
	Decimals  int             `json:"decimals"`
	Opened    bool            `json:"opened"`
	Lots      json.RawMessage `json:"lots"`
	Realized  ledger.Decimal  `json:"realized_usd"`
	Uncovered string          `json:"uncovered"`
	Trade     ledger.Decimal  `json:"trade_usd"`
	Nature    ledger.Nature   `json:"nature"`
}

// Performance is a row of performance.
type Performance struct {
	Key
	Token    string         `json:"token"`
	Block    int64          `json:"block"`
	Time     time.Time      `json:"block_time"`
	Realized ledger.Decimal `json:"realized_usd"`
	Percent  ledger.Decimal `json:"realized_pct"`
	Cost     ledger.Decimal `json:"cost_usd"`
	Oversold bool           `json:"oversold"`
}

// Holding is an amount of a token and what it cost.
type Holding struct {
	Token    string         `json:"token"`
	Symbol   string         `json:"symbol"`
	Amount   string         `json:"amount"`
	Decimals int            `json:"decimals"`
	Quantity string         `json:"quantity"`
	Cost     ledger.Decimal `json:"cost_usd"`
}

// Position is the holding of a token at its average cost, open or closed.
type Position struct {
	Holding
	Gain
	Worth
}

// OpenLot is what is left of an acquisition.
type OpenLot struct {
	ActionID string    `json:"action_id"`
	Block    int64     `json:"block"`
	Time     time.Time `json:"block_time"`
	Holding
}

func actionOf(e *ledger.Entry) Action {
	a := Action{
		ID: e.ID, Key: Key{e.Wallet, e.Chain}, TxHash: e.TxHash, Block: e.Block, Time: e.Time.UTC(),
		Token: e.Token, Symbol: e.Symbol, Kind: e.Kind, Amount: e.Amount.String(), Decimals: e.Decimals,
		Quantity: ledger.Whole(e.Amount, e.Decimals), USD: e.USD, Spam: e.Spam, Counterparty: e.Counterparty,
	}
	if e.TxIndex != wallet.NoIndex {
		a.TxIndex = new(e.TxIndex)
	}
	return a
}

func signalOf(s ledger.Signal) Signal {
	first := s.Entries[0]
	signal := Signal{ID: s.ID, Key: Key{first.Wallet, first.Chain}, Block: s.Block, Time: first.Time.UTC(), Type: s.Type, Nature: s.Nature}
	for _, leg := range s.Entries {
		signal.Actions = append(signal.Actions, Leg{actionOf(leg), leg.Trade})
	}
	return signal
}
