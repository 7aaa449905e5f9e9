package monitor

import "time"

// Decimal is an exact number in plain notation, such as "-12.5". It is empty
// where the value is unknown, which is not the same as zero.
type Decimal string

// WalletSummary is the wallet workload at a glance.
type WalletSummary struct {
	Total       int64   `json:"total"`
	Synced      int64   `json:"synced"`
	Failed      int64   `json:"failed"`
	Blacklisted int64   `json:"blacklisted"`
	Queues      []Queue `json:"queues"`
	// Actions is the recent rate of stored actions; its history has a point a second.
	Actions       float64   `json:"actions_per_sec"`
	ActionHistory []float64 `json:"action_history"`
}

// Queue is the depth of one job queue.
type Queue struct {
	Name      string `json:"name"`
	Waiting   int64  `json:"waiting"`
	Running   int64  `json:"running"`
	Scheduled int64  `json:"scheduled"` // continuations and retries that are not due yet
}

// WalletKey names a wallet on one chain.
type WalletKey struct {
	Address string `json:"address"`
	Chain   string `json:"chain"` // "evm:1", "solana"
}

// WalletState is where a wallet's sync stands.
type WalletState string

// The states of a wallet.
const (
	WalletQueued      WalletState = "queued"
	WalletSyncing     WalletState = "syncing"
	WalletSynced      WalletState = "synced"
	WalletFailed      WalletState = "failed"
	WalletBlacklisted WalletState = "blacklisted"
)

// Wallet is one row of the list.
type Wallet struct {
	WalletKey
	Label      string      `json:"label,omitempty"`
	State      WalletState `json:"state"`
	Reason     string      `json:"reason,omitempty"` // of a failure or a blacklisting
	Checkpoint int64       `json:"checkpoint"`
	SyncedAt   time.Time   `json:"synced_at,omitzero"`
	Actions    int64       `json:"actions"`
	Realized   Decimal     `json:"realized_usd"`
}

// WalletQuery asks for one page of wallets, ordered by address and chain.
type WalletQuery struct {
	// Filter is a list of words that must all be found, in any letter case, in
	// the address, chain, label or state.
	Filter string `json:"filter,omitempty"`
	Offset int    `json:"offset"`
	Limit  int    `json:"limit"`
}

// WalletPage is one page, and the number of wallets that match.
type WalletPage struct {
	Rows  []Wallet `json:"rows"`
	Total int      `json:"total"`
}

// WalletDetail is one wallet's ledger. Each list holds at most MaxPage entries.
type WalletDetail struct {
	Wallet
	Positions []Position `json:"positions"` // largest cost first
	Lots      []Lot      `json:"lots"`      // open ones, oldest first
	Signals   []Signal   `json:"signals"`   // newest first
	// PnL is the running total of realised gain, thinned evenly to fit.
	PnL []PnLPoint `json:"pnl"`
}

// Position is the holding of one token. Token is its symbol where one is known,
// and quantities are in whole tokens; the same goes for Lot and Leg.
type Position struct {
	Token    string  `json:"token"`
	Quantity Decimal `json:"quantity"`
	Cost     Decimal `json:"cost_usd"`
	Realized Decimal `json:"realized_usd"`
	// Note flags a doubt, such as "oversold" or "unpriced".
	Note string `json:"note,omitempty"`
}

// Lot is what is left of one purchase.
type Lot struct {
	Token    string    `json:"token"`
	Block    int64     `json:"block"`
	OpenedAt time.Time `json:"opened_at"`
	Quantity Decimal   `json:"quantity"`
	Cost     Decimal   `json:"cost_usd"`
}

// Signal is a BUY, SELL or SWAP.
type Signal struct {
	Type  string    `json:"type"`
	Block int64     `json:"block"`
	At    time.Time `json:"at"`
	Legs  []Leg     `json:"legs"`
}

// Leg is one token's part in a signal. An outflow has a negative Quantity.
type Leg struct {
	Token    string  `json:"token"`
	Quantity Decimal `json:"quantity"`
	Value    Decimal `json:"usd_value"`
}

// PnLPoint is the gain realised up to a time.
type PnLPoint struct {
	At       time.Time `json:"at"`
	Realized Decimal   `json:"realized_usd"`
}
